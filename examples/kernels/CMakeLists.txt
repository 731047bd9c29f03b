cmake_minimum_required(VERSION 3.22)
project(dot LANGUAGES CXX)

find_package(warpwatch REQUIRED)
add_executable(dot dot.cpp)
target_link_libraries(dot PRIVATE warpwatch::kernels)
