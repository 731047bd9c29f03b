find_package(tomlplusplus 3 REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)

set(page_scripts dom.js format.js table.js chart.js families.js run.js comparison.js history.js main.js)
set(page_files page.html page.css ${page_scripts})
list(TRANSFORM page_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/rendering/page/)
add_custom_command(OUTPUT page_template.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/rendering/page "-DSCRIPTS=${page_scripts}"
          -DOUTPUT=page_template.cpp -P ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake
  DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake VERBATIM)

add_library(warpwatch_compare STATIC
  analysis/comparison.cpp analysis/explain.cpp analysis/findings.cpp analysis/history.cpp
  analysis/judge.cpp analysis/policy.cpp analysis/statistics.cpp
  formats/json_text.cpp formats/process_builder.cpp formats/reader.cpp formats/recording.cpp
  formats/row_parser.cpp
  model/results.cpp
  rendering/render_data.cpp rendering/render_text.cpp rendering/report.cpp
  running/gate.cpp running/program.cpp running/record.cpp
  subcommands/commands.cpp ../schema/names.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
warpwatch_target(warpwatch_compare)
target_include_directories(warpwatch_compare SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(warpwatch_compare PUBLIC warpwatch_support nlohmann_json::nlohmann_json
                      PRIVATE tomlplusplus::tomlplusplus)

add_executable(warpwatch_command main.cpp)
warpwatch_program(warpwatch_command warpwatch)
target_compile_definitions(warpwatch_command PRIVATE WARPWATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpwatch_command PRIVATE warpwatch_compare CLI11::CLI11)
