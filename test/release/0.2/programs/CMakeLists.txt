# A project that was written against release 0.2.0. It is never updated.
cmake_minimum_required(VERSION 3.22)
project(second LANGUAGES CXX)

find_package(warpwatch 0.1 REQUIRED)

add_executable(timed dot.cpp)
set_target_properties(timed PROPERTIES CXX_STANDARD 17)
target_link_libraries(timed PRIVATE warpwatch::timed warpwatch::kernels benchmark::benchmark_main)

add_executable(harness dot.cpp headers.cpp)
target_link_libraries(harness PRIVATE warpwatch::harness warpwatch::kernels)
