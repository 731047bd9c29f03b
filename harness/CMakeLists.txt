add_library(warpwatch_harness STATIC
  card.cpp cases_file.cpp device_clock.cpp diagnosis.cpp doctor.cpp driver.cpp environment.cpp errors.cpp
  event_rig.cpp fixture.cpp gpu.cpp instruments.cu kernel_list.cpp nvml.cpp options.cpp
  reporter.cpp resources.cpp result.cpp row_writers.cpp run.cpp sampling.cpp selection.cpp
  session.cpp suite.cpp sweep.cpp timing.cpp worker.cpp)
add_library(warpwatch::harness ALIAS warpwatch_harness)
warpwatch_target(warpwatch_harness)
set_target_properties(warpwatch_harness PROPERTIES EXPORT_NAME harness)
target_include_directories(warpwatch_harness PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(warpwatch_harness
  PUBLIC benchmark::benchmark CUDA::cudart
  PRIVATE warpwatch_support ${CMAKE_DL_LIBS}
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:CLI11::CLI11>)

# The headers need C++20 in a user's .cu files too. As a flag, since CMake before 3.25.2 does not
# know that nvcc has it.
target_compile_options(warpwatch_harness INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)

set_source_files_properties(environment.cpp PROPERTIES COMPILE_DEFINITIONS
  "WARPWATCH_VERSION=\"${PROJECT_VERSION}\";WARPWATCH_BUILD_TYPE=\"$<CONFIG>\"")
if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
  set_source_files_properties(options.cpp PROPERTIES COMPILE_DEFINITIONS WARPWATCH_MIN_TIME_HAS_UNIT)
endif()
