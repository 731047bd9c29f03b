# The tuned kernels, which other projects can link.
add_library(warpwatch_tuned STATIC
  common/launch.cpp costs/costs.cpp
  conv/cost.cpp conv/plan.cpp conv/tuned.cu
  gemm/cost.cpp gemm/layout.cpp gemm/plan.cpp gemm/tuned.cu)
add_library(warpwatch::kernels ALIAS warpwatch_tuned)
warpwatch_target(warpwatch_tuned)
file(GLOB tables CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/costs costs/sm_*.inc)
list(TRANSFORM tables REPLACE "sm_([0-9]+)[.]inc" "{\\1, {\n#include \"kernels/costs/\\0\"\n}},\n")
string(JOIN "" tables ${tables})
file(CONFIGURE OUTPUT cost_tables.inc CONTENT "${tables}")
target_include_directories(warpwatch_tuned PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Its header needs only C++17.
set_target_properties(warpwatch_tuned PROPERTIES EXPORT_NAME kernels
                      INTERFACE_COMPILE_FEATURES cxx_std_17)
target_include_directories(warpwatch_tuned INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(warpwatch_tuned PUBLIC CUDA::cudart)
target_compile_options(warpwatch_tuned PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS warpwatch_tuned EXPORT warpwatchTargets)
  install(DIRECTORY include/ TYPE INCLUDE)
else()
  set_target_properties(warpwatch_tuned PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(NOT WARPWATCH_BUILD_BENCH)
  return()
endif()

add_library(warpwatch_kernels STATIC
  bfgs/bfgs.cu
  conv/naive.cu conv/spectral.cu
  gemm/naive.cu
  reference/attention.cu reference/conv.cu reference/convert.cu reference/fft.cu
  reference/matmul.cu
  signal/signal.cu)
warpwatch_target(warpwatch_kernels)
target_link_libraries(warpwatch_kernels PUBLIC warpwatch_tuned)
# The references read the descriptions in schema/calls.h, which knows nothing of CUDA.
target_compile_options(warpwatch_kernels PRIVATE --expt-relaxed-constexpr)

# The same kernels as a build for the wrong card has them, for ColdStart to time their compilation.
add_library(warpwatch_ptx_kernels OBJECT signal/signal.cu)
warpwatch_target(warpwatch_ptx_kernels)
set_target_properties(warpwatch_ptx_kernels PROPERTIES CUDA_ARCHITECTURES 75-virtual)
