find_package(tomlplusplus 3 REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)

set(page_scripts dom.js format.js address.js search.js tooltip.js details.js table.js chart.js
                 families.js roofline.js run_charts.js run.js signoff.js comparison.js history.js
                 fleet.js diff.js step_chart.js trace.js main.js)
set(page_files page.html page.css ${page_scripts})
list(TRANSFORM page_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/rendering/page/)
add_custom_command(OUTPUT page_template.h
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/rendering/page "-DSCRIPTS=${page_scripts}"
          -DOUTPUT=page_template.h -P ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake
  DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake VERBATIM)

# Objects, because a linker would drop from an archive the formats that only register themselves.
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(FILTER parts EXCLUDE REGEX "^subcommands/|/benchmark_json")
# Formats are tried in the order in which they are linked.
add_library(warpwatch_command_parts OBJECT formats/benchmark_json.cpp ${parts} page_template.h)
warpwatch_target(warpwatch_command_parts)
warpwatch_unity(warpwatch_command_parts)
target_include_directories(warpwatch_command_parts SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(warpwatch_command_parts SYSTEM PUBLIC ${BOOST_MATH_INCLUDE_DIR})
# Newer CMake warns of the target's old name.
set(sqlite $<IF:$<TARGET_EXISTS:SQLite3::SQLite3>,SQLite3::SQLite3,SQLite::SQLite3>)
target_link_libraries(warpwatch_command_parts PUBLIC warpwatch_schema warpwatch_pattern
                      PRIVATE warpwatch_timeline simdjson::simdjson tomlplusplus::tomlplusplus
                              ${sqlite} ZLIB::ZLIB)

add_executable(warpwatch_command subcommands/main.cpp subcommands/flags.cpp
  subcommands/compare.cpp subcommands/record.cpp subcommands/gate.cpp subcommands/report.cpp
  subcommands/fleet.cpp subcommands/trace.cpp subcommands/draw.cpp subcommands/bisect.cpp
  subcommands/diff.cpp subcommands/doctor.cpp subcommands/help.cpp)
warpwatch_program(warpwatch_command warpwatch)
warpwatch_unity(warpwatch_command)
# In the wheel its libraries lie beside it. RPATH, unlike RUNPATH, also finds those that they need.
set_target_properties(warpwatch_command PROPERTIES INSTALL_RPATH $ORIGIN)
target_link_options(warpwatch_command PRIVATE LINKER:--disable-new-dtags)
# This only reads flags, and CLI11 is slow to optimise.
target_compile_options(warpwatch_command PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(warpwatch_command PRIVATE WARPWATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpwatch_command PRIVATE warpwatch_command_parts CLI11::CLI11)
if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/deploy/ DESTINATION ${CMAKE_INSTALL_DATADIR}/warpwatch
          USE_SOURCE_PERMISSIONS)
endif()
