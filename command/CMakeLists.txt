find_package(tomlplusplus 3 REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)
# Debian 12 has no CMake package for it.
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)

set(page_scripts dom.js format.js address.js search.js tooltip.js details.js table.js chart.js
                 families.js roofline.js run_charts.js run.js signoff.js comparison.js history.js
                 fleet.js main.js)
set(page_files page.html page.css ${page_scripts})
list(TRANSFORM page_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/rendering/page/)
add_custom_command(OUTPUT page_template.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/rendering/page "-DSCRIPTS=${page_scripts}"
          -DOUTPUT=page_template.cpp -P ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake
  DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake VERBATIM)

# Objects, because a linker would drop from an archive the formats that only register themselves.
add_library(warpwatch_command_parts OBJECT
  explain/account.cpp explain/cause.cpp explain/sentence.cpp
  compare/change_test.cpp compare/machines.cpp
  compare/comparison.cpp compare/evidence.cpp explain/explain.cpp findings/findings.cpp
  history/history.cpp compare/judge.cpp statistics/noise_prior.cpp compare/policy.cpp
  fleet/common_change.cpp fleet/fleet.cpp fleet/outliers.cpp
  findings/run_summary.cpp statistics/shifts.cpp history/tracks.cpp
  statistics/statistics.cpp model/variants.cpp compare/weighing.cpp
  formats/benchmark_json.cpp formats/benchmark_csv.cpp formats/nvbench_json.cpp
  formats/fleet_folder.cpp
  formats/foreign_formats.cpp formats/json_text.cpp formats/process_builder.cpp formats/reader.cpp
  formats/recording.cpp formats/file_row.cpp formats/row_parser.cpp formats/trace_results.cpp
  model/card.cpp model/pattern.cpp model/results.cpp model/series.cpp
  rendering/markup.cpp rendering/render_fleet.cpp rendering/report_history.cpp
  rendering/render_data.cpp rendering/render_text.cpp rendering/report.cpp
  running/gate.cpp running/launcher.cpp running/program.cpp running/record.cpp running/rounds.cpp
  running/disassembler.cpp running/each_gpu.cpp running/nvbench_launcher.cpp running/tracing.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
warpwatch_target(warpwatch_command_parts)
warpwatch_unity(warpwatch_command_parts page_template)
target_include_directories(warpwatch_command_parts SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(warpwatch_command_parts PUBLIC warpwatch_schema
                      PRIVATE tomlplusplus::tomlplusplus PkgConfig::RE2)

add_executable(warpwatch_command subcommands/main.cpp subcommands/flags.cpp
  subcommands/compare.cpp subcommands/record.cpp subcommands/gate.cpp subcommands/report.cpp
  subcommands/fleet.cpp subcommands/trace.cpp subcommands/draw.cpp)
warpwatch_program(warpwatch_command warpwatch)
warpwatch_unity(warpwatch_command)
# This only reads flags, and CLI11 is slow to optimise.
target_compile_options(warpwatch_command PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(warpwatch_command PRIVATE WARPWATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpwatch_command PRIVATE warpwatch_command_parts CLI11::CLI11)
if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/deploy/ DESTINATION ${CMAKE_INSTALL_DATADIR}/warpwatch
          USE_SOURCE_PERMISSIONS)
endif()
