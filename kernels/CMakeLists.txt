add_library(warpwatch_kernels STATIC
  bfgs/bfgs.cu
  conv/naive.cu conv/spectral.cu conv/tuned.cu
  gemm/naive.cu gemm/tuned.cu
  reference/reference.cu
  signal/signal.cu)
warpwatch_target(warpwatch_kernels)
target_link_libraries(warpwatch_kernels PUBLIC CUDA::cudart)

# The same kernels as a build for the wrong card has them, for ColdStart to time their compilation.
add_library(warpwatch_ptx_kernels OBJECT signal/signal.cu)
warpwatch_target(warpwatch_ptx_kernels)
set_target_properties(warpwatch_ptx_kernels PROPERTIES CUDA_ARCHITECTURES 75-virtual)
