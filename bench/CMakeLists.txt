add_library(warpwatch_families STATIC
  alloc.cpp api.cpp bfgs.cpp cold_start.cpp conv.cpp copy.cpp fft.cpp gemm.cpp matmul.cpp
  offload.cpp suite.cpp timer.cpp)
warpwatch_target(warpwatch_families)
target_link_libraries(warpwatch_families PUBLIC warpwatch_fixtures)
if(TARGET CUDNN::cudnn AND WARPWATCH_CUDNN)
  target_sources(warpwatch_families PRIVATE conv_layer.cpp)
endif()

add_library(warpwatch_child OBJECT cold_start_child.cpp)
warpwatch_target(warpwatch_child)
target_link_libraries(warpwatch_child PUBLIC warpwatch_fixtures)

add_executable(warpwatch_coldstart)
warpwatch_program(warpwatch_coldstart warpwatch-coldstart)
target_link_libraries(warpwatch_coldstart PRIVATE warpwatch_child)

# The linker takes these objects before the library's native ones.
add_executable(warpwatch_coldstart_ptx)
warpwatch_program(warpwatch_coldstart_ptx warpwatch-coldstart-ptx)
target_link_libraries(warpwatch_coldstart_ptx PRIVATE warpwatch_child warpwatch_ptx_kernels)

add_executable(warpwatch_bench main.cpp)
warpwatch_program(warpwatch_bench bench)
target_link_libraries(warpwatch_bench PRIVATE warpwatch_families)
add_dependencies(warpwatch_bench warpwatch_coldstart warpwatch_coldstart_ptx)
