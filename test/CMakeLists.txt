find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(warpwatch_testing STATIC program.cpp)
warpwatch_target(warpwatch_testing)
target_link_libraries(warpwatch_testing PUBLIC warpwatch_schema GTest::gmock GTest::gtest_main
                      rapidcheck)
target_compile_definitions(warpwatch_testing PRIVATE WARPWATCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(warpwatch_test name)
  add_executable(${name} ${ARGN})
  warpwatch_target(${name})
  # Across folders, as GoogleTest's headers take longer than most files do.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${WARPWATCH_UNITY} UNITY_BUILD_BATCH_SIZE 13)
  target_link_libraries(${name} PRIVATE warpwatch_testing)
  # Tests gain nothing from optimisation, and build in half the time without it.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

warpwatch_test(test_support
  support/child_test.cpp support/coroutine_test.cpp
  support/files_test.cpp support/host_speed_test.cpp support/text_test.cpp schema/calls_test.cpp
  schema/names_test.cpp)

if(TARGET warpwatch_bench)
  add_executable(faulty_bench harness/faulty_bench.cpp)
  warpwatch_target(faulty_bench)
  target_link_libraries(faulty_bench PRIVATE warpwatch_harness)

  foreach(program timed_bench own_reporter_bench)
    add_executable(${program} harness/timed_bench.cpp)
    set_target_properties(${program} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
    target_link_libraries(${program} PRIVATE warpwatch::timed)
  endforeach()
  target_compile_definitions(own_reporter_bench PRIVATE WITH_OWN_REPORTER)

  add_executable(mixed_bench harness/timed_bench.cpp)
  warpwatch_target(mixed_bench)
  target_compile_definitions(mixed_bench PRIVATE WITH_FIXTURE)
  target_link_libraries(mixed_bench PRIVATE warpwatch_harness)

  add_custom_command(OUTPUT spilling.cubin DEPENDS harness/spilling.cu
    COMMAND ${CMAKE_CUDA_COMPILER} -cubin -arch=sm_75 -o spilling.cubin
            ${CMAKE_CURRENT_SOURCE_DIR}/harness/spilling.cu)

  add_executable(plain_loop bench/plain_loop.cpp)
  warpwatch_target(plain_loop)
  target_link_libraries(plain_loop PRIVATE warpwatch_fixtures)

  add_executable(choice_bench EXCLUDE_FROM_ALL kernels/choice_bench.cpp)
  warpwatch_target(choice_bench)
  target_link_libraries(choice_bench PRIVATE warpwatch_tuned warpwatch_harness benchmark::benchmark_main)

  warpwatch_test(test_tuning tuning/tuning_test.cpp)
  target_link_libraries(test_tuning PRIVATE warpwatch_tuning)
  add_dependencies(test_tuning tune)

  add_executable(slowed_bench EXCLUDE_FROM_ALL bench/slowed_bench.cpp)
  warpwatch_target(slowed_bench)
  target_link_libraries(slowed_bench PRIVATE warpwatch_suite)

  add_executable(launch_bound EXCLUDE_FROM_ALL trace/launch_bound.cu)
  warpwatch_target(launch_bound)
  target_link_libraries(launch_bound PRIVATE CUDA::cudart)

  foreach(dozen first second)
    foreach(after 0 1)
      add_executable(${dozen}_dozen_${after} causes/${dozen}_dozen.cu)
      warpwatch_target(${dozen}_dozen_${after})
      target_compile_definitions(${dozen}_dozen_${after} PRIVATE AFTER=${after})
      set_target_properties(${dozen}_dozen_${after} PROPERTIES CUDA_ARCHITECTURES 90)
      target_link_libraries(${dozen}_dozen_${after} PRIVATE warpwatch::timed)
    endforeach()
  endforeach()

  add_library(old_driver SHARED bench/old_driver.cpp)
  warpwatch_target(old_driver)
  set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                        LIBRARY_OUTPUT_DIRECTORY old-driver)

  warpwatch_test(test_cuda
    harness/device_clock_test.cpp harness/environment_test.cpp harness/failure_test.cpp
    harness/kernel_times_test.cpp harness/placements_test.cpp harness/sustained_test.cpp
    harness/machine_code_test.cpp spilling.cubin harness/timed_test.cpp
    harness/name_filter_test.cpp
    harness/sampling_test.cpp harness/selection_test.cpp kernels/elements_test.cpp
    kernels/plans_test.cpp kernels/tuned_test.cpp
    fixtures/bfgs_test.cpp fixtures/conv_test.cpp harness/process_clock_test.cpp
    fixtures/gemm_test.cpp fixtures/layer_cases_test.cpp fixtures/layers_test.cpp
    fixtures/offload_test.cpp bench/bench_test.cpp)
  target_link_libraries(test_cuda PRIVATE warpwatch_suite)
  add_dependencies(test_cuda warpwatch_bench faulty_bench timed_bench own_reporter_bench
                   mixed_bench old_driver)
endif()

if(TARGET warpwatch_command)
  find_package(benchmark 1.7 REQUIRED)
  add_executable(subject command/subject.cpp)
  warpwatch_target(subject)
  target_link_libraries(subject PRIVATE benchmark::benchmark)

  add_executable(fake_nvbench command/fake_nvbench.cpp)
  warpwatch_target(fake_nvbench)
  target_compile_options(fake_nvbench PRIVATE -O0)

  add_executable(scale_bench command/scale_bench.cpp)
  warpwatch_target(scale_bench)
  target_compile_definitions(scale_bench PRIVATE WARPWATCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(scale_bench PRIVATE benchmark::benchmark warpwatch_support)

  warpwatch_test(test_rates
    rates/comparison_rates_test.cpp rates/properties_test.cpp rates/recordings.cpp
    rates/rollout_rates_test.cpp rates/bisection_rates_test.cpp)
  target_link_libraries(test_rates PRIVATE warpwatch_command_parts)
  # These do run long enough to gain from it.
  target_compile_options(test_rates PRIVATE -O1)

  warpwatch_test(test_command
    command/findings/findings_test.cpp command/history/history_test.cpp
    command/explain/account_test.cpp command/compare/judge_test.cpp
    command/compare/instrument_test.cpp command/compare/machines_test.cpp
    command/compare/policy_test.cpp command/findings/run_summary_test.cpp
    command/compare/simulation_test.cpp
    command/explain/cause_test.cpp command/statistics/statistics_test.cpp
    command/formats/csv_test.cpp command/formats/reader_test.cpp command/model/series_test.cpp
    support/pattern_test.cpp command/compare/traces_test.cpp
    command/running/gate_test.cpp command/running/record_test.cpp
    command/running/nvbench_test.cpp command/running/rounds_test.cpp
    command/subcommands/compare_test.cpp command/subcommands/fleet_test.cpp
    command/subcommands/report_test.cpp command/diagnosis/diagnosis_test.cpp
    command/explain/row_names_test.cpp command/profiles/profile_test.cpp
    command/revisions/base_revision_test.cpp command/revisions/bisect_test.cpp
    workflows/workflow_test.cpp causes/counters_test.cpp command/subcommands/terminal_test.cpp)
  target_link_libraries(test_command PRIVATE warpwatch_command_parts warpwatch_timeline)
  add_dependencies(test_command warpwatch_command subject fake_nvbench)

  add_test(NAME Slurm.SurvivesAndResumes
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm/survives-and-resumes ${PROJECT_BINARY_DIR})
  set_tests_properties(Slurm.SurvivesAndResumes PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

  warpwatch_test(test_timeline timeline/repeats_test.cpp timeline/timeline_test.cpp)
  target_link_libraries(test_timeline PRIVATE warpwatch_timeline)

  warpwatch_test(test_release release/command_test.cpp)
  add_dependencies(test_release warpwatch_command subject)
endif()

# Tests of the two halves together.
if(TARGET warpwatch_command AND TARGET warpwatch_bench)
  target_sources(test_command PRIVATE bench/findings_test.cpp causes/diff_test.cpp)
  target_compile_definitions(test_command PRIVATE WARPWATCH_NVCC="${CMAKE_CUDA_COMPILER}")
  add_dependencies(test_command first_dozen_0 first_dozen_1 second_dozen_0 second_dozen_1)
  target_sources(test_release PRIVATE release/bench_test.cpp)
  foreach(tests test_command test_release)
    target_compile_definitions(${tests} PRIVATE
      $<TARGET_PROPERTY:warpwatch_fixtures,INTERFACE_COMPILE_DEFINITIONS>)
    add_dependencies(${tests} warpwatch_bench)
  endforeach()
endif()

if(TARGET warpwatch_trace AND TARGET warpwatch_bench)
  include(trace/stand_ins.cmake)
  warpwatch_test(test_trace trace/calls_test.cpp trace/code_test.cpp trace/libraries_test.cpp
                 trace/neighbours_test.cpp trace/trace_test.cpp trace/wall_test.cpp trace/whole_test.cpp)
  target_link_libraries(test_trace PRIVATE warpwatch_trace_parts)
  add_dependencies(test_trace warpwatch_command warpwatch_bench traced_program light_products)
  target_compile_definitions(test_release PRIVATE WARPWATCH_HAS_TRACER)
  add_dependencies(test_release traced_program)

  # The build fails if two headers define one name, which would break a program that links both.
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
       ../command/*.h ../harness/*.h ../kernels/*.h ../schema/*.h ../support/*.h ../timeline/*.h)
  list(FILTER headers EXCLUDE REGEX "/include/|cupti")
  list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" headers ${headers})
  file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${headers}")
  add_library(all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
  warpwatch_target(all_headers)
  target_compile_options(all_headers PRIVATE -Wno-shadow -O0)
  target_link_libraries(all_headers PRIVATE warpwatch_fixtures warpwatch_schema CLI11::CLI11)
endif()
