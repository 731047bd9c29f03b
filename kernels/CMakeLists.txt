add_library(warpwatch_kernels STATIC
  bfgs.cu conv_naive.cu conv_spectral.cu conv_tuned.cu gemm_naive.cu gemm_tuned.cu reference.cu
  signal.cu)
warpwatch_target(warpwatch_kernels)
target_link_libraries(warpwatch_kernels PUBLIC CUDA::cudart)

# The same kernels as a build for the wrong card has them, for ColdStart to time their compilation.
add_library(warpwatch_ptx_kernels OBJECT signal.cu)
warpwatch_target(warpwatch_ptx_kernels)
set_target_properties(warpwatch_ptx_kernels PROPERTIES CUDA_ARCHITECTURES 75-virtual)
