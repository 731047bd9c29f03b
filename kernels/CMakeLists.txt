add_library(warpwatch_kernels STATIC
  bfgs/bfgs.cu
  conv/naive.cu conv/spectral.cu conv/tuned.cu
  gemm/naive.cu gemm/tuned.cu
  reference/attention.cu reference/conv.cu reference/convert.cu reference/fft.cu
  reference/matmul.cu
  signal/signal.cu)
warpwatch_target(warpwatch_kernels)
target_link_libraries(warpwatch_kernels PUBLIC CUDA::cudart)
# The references read the descriptions in schema/calls.h, which knows nothing of CUDA.
target_compile_options(warpwatch_kernels PRIVATE --expt-relaxed-constexpr)

# The same kernels as a build for the wrong card has them, for ColdStart to time their compilation.
add_library(warpwatch_ptx_kernels OBJECT signal/signal.cu)
warpwatch_target(warpwatch_ptx_kernels)
set_target_properties(warpwatch_ptx_kernels PROPERTIES CUDA_ARCHITECTURES 75-virtual)
