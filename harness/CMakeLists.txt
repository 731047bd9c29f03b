add_library(warpwatch_harness STATIC
  clocks/device_clock.cpp clocks/event_rig.cpp clocks/instruments.cu clocks/sampling.cpp
  clocks/device_timing.cpp clocks/kernel_times.cpp clocks/plausibility.cpp clocks/sustained.cpp
  clocks/placements.cpp clocks/timing.cpp clocks/visits.cpp
  device/activity.cpp device/probes.cpp
  device/card.cpp device/driver.cpp device/environment.cpp device/errors.cpp
  device/gpu.cpp device/kernel_list.cpp device/resources.cpp
  output/doctor.cpp output/reporter.cpp output/result.cpp output/row.cpp
  output/row_writers.cpp
  processes/process_clock.cpp processes/timed_child.cpp processes/worker.cpp
  run/fixture.cpp run/library.cpp run/measure.cpp run/output_notes.cpp run/run.cpp run/session.cpp
  run/stock_main.cpp run/timed.cpp
  selection/cases_file.cpp selection/options.cpp selection/selection.cpp selection/suite.cpp
  selection/name_filter.cpp selection/replay.cpp selection/sweep.cpp)
add_library(warpwatch::harness ALIAS warpwatch_harness)
warpwatch_target(warpwatch_harness)
# Apart: what ColdStart's child links, which would start more slowly with the rest; the probes, whose
# code must not depend on their neighbours; and what only warpwatch::timed may link.
warpwatch_unity(warpwatch_harness
  "/(card|driver|errors|output_notes|resources|sampling|timed_child|probes|stock_main)[.]")
set_target_properties(warpwatch_harness PROPERTIES EXPORT_NAME harness)
target_include_directories(warpwatch_harness PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(warpwatch_harness
  PUBLIC benchmark::benchmark CUDA::cudart
  PRIVATE warpwatch_schema ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:CLI11::CLI11>)

# The headers need C++20 in a user's .cu files too. As a flag, since CMake before 3.25.2 does not
# know that nvcc has it.
target_compile_options(warpwatch_harness INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)

set_source_files_properties(device/environment.cpp PROPERTIES COMPILE_DEFINITIONS
  "WARPWATCH_VERSION=\"${PROJECT_VERSION}\";WARPWATCH_BUILD_TYPE=\"$<CONFIG>\"")
find_path(CUPTI_INCLUDE_DIR cupti.h
          HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
find_library(CUPTI_LIBRARY cupti
             HINTS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64)
if(CUPTI_INCLUDE_DIR AND CUPTI_LIBRARY)
  cmake_path(GET CUPTI_LIBRARY PARENT_PATH cupti_folder)
  target_include_directories(warpwatch_harness SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
  set_source_files_properties(device/activity.cpp PROPERTIES
                              COMPILE_DEFINITIONS "WARPWATCH_CUPTI_FOLDER=\"${cupti_folder}\"")
else()
  message(NOTICE "warpwatch: the toolkit has no CUPTI, so results have no kernel_ns.")
endif()

# The same code for ordinary benchmarks, without the demand for C++20. run/stock_main.cpp says what
# the linker's options do.
add_library(warpwatch_timed INTERFACE)
add_library(warpwatch::timed ALIAS warpwatch_timed)
set_target_properties(warpwatch_timed PROPERTIES EXPORT_NAME timed)
target_compile_features(warpwatch_timed INTERFACE cxx_std_17)
target_include_directories(warpwatch_timed INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(warpwatch_timed INTERFACE
  $<LINK_ONLY:warpwatch_harness> benchmark::benchmark CUDA::cudart)
foreach(symbol _ZN9benchmark10InitializeEPiPPcPFvvE _ZN9benchmark22RunSpecifiedBenchmarksEv
               _ZN9benchmark5State11PauseTimingEv)
  target_link_options(warpwatch_timed INTERFACE
    $<HOST_LINK:LINKER:--wrap=${symbol}> $<HOST_LINK:LINKER:--undefined=__wrap_${symbol}>)
endforeach()
