# Joins the page's template, styles and SCRIPTS (in FOLDER) into a C++ string in OUTPUT.
cmake_minimum_required(VERSION 3.22)
file(READ ${FOLDER}/page.html page)
file(READ ${FOLDER}/page.css styles)
set(script "")
foreach(name IN LISTS SCRIPTS)
  file(READ ${FOLDER}/${name} module)
  # The modules become one, in which they see each other without imports.
  string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" module "${module}")
  string(APPEND script "${module}")
endforeach()
string(REPLACE "/* @STYLES@ */" "${styles}" page "${page}")
string(REPLACE "/* @SCRIPT@ */" "${script}" page "${page}")
file(WRITE ${OUTPUT} "#pragma once

constexpr const char* kPageTemplate = R\"page(${page})page\";
")
