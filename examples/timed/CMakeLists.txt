cmake_minimum_required(VERSION 3.22)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_CUDA_ARCHITECTURES 75 90 CACHE STRING "The cards to build for")
project(kernels LANGUAGES CXX CUDA)
set(CMAKE_CUDA_STANDARD 17)

find_package(warpwatch REQUIRED)
add_executable(kernels kernels.cu)
target_link_libraries(kernels PRIVATE warpwatch::timed)

# The same program after each of four commits that make it slower.
foreach(commit spill alignment tile memset)
  set(patch ${PROJECT_SOURCE_DIR}/commits/${commit}.patch)
  add_custom_command(OUTPUT ${commit}.cu DEPENDS kernels.cu ${patch}
                     COMMAND patch -s -o ${commit}.cu ${PROJECT_SOURCE_DIR}/kernels.cu ${patch})
  add_executable(kernels-${commit} ${commit}.cu)
  target_link_libraries(kernels-${commit} PRIVATE warpwatch::timed)
endforeach()
