find_package(Eigen3 REQUIRED NO_MODULE)

add_library(warpwatch_tuning STATIC fit.cpp plans.cpp table.cpp timing.cpp timings_file.cpp)
warpwatch_target(warpwatch_tuning)
warpwatch_unity(warpwatch_tuning)
target_link_libraries(warpwatch_tuning PUBLIC warpwatch_suite PRIVATE Eigen3::Eigen)

add_executable(tune main.cpp)
warpwatch_target(tune)
set_target_properties(tune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(tune PRIVATE warpwatch_tuning CLI11::CLI11)
