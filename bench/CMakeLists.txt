add_library(warpwatch_families STATIC
  alloc.cpp api.cpp bfgs.cpp cold_start.cpp conv.cpp copy.cpp fft.cpp gemm.cpp matmul.cpp
  offload.cpp suite.cpp timer.cpp)
warpwatch_target(warpwatch_families)
target_link_libraries(warpwatch_families PUBLIC warpwatch_fixtures)
if(TARGET CUDNN::cudnn AND WARPWATCH_CUDNN)
  target_sources(warpwatch_families PRIVATE conv_layer.cpp)
endif()

add_executable(warpwatch_coldstart cold_start_child.cpp)
warpwatch_program(warpwatch_coldstart warpwatch-coldstart)
target_link_libraries(warpwatch_coldstart PRIVATE warpwatch_fixtures)

add_executable(warpwatch_bench main.cpp)
warpwatch_program(warpwatch_bench bench)
target_link_libraries(warpwatch_bench PRIVATE warpwatch_families)
add_dependencies(warpwatch_bench warpwatch_coldstart)
