add_library(warpwatch_kernels STATIC
  bfgs.cu conv_naive.cu conv_spectral.cu conv_tuned.cu gemm_naive.cu gemm_tuned.cu reference.cu
  signal.cu)
warpwatch_target(warpwatch_kernels)
target_link_libraries(warpwatch_kernels PUBLIC CUDA::cudart)

# ColdStart makes the driver compile these kernels, so they need PTX that every card can take.
if(NOT CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)75(-virtual)?(;|$)")
  set_source_files_properties(signal.cu PROPERTIES COMPILE_OPTIONS
                              -gencode=arch=compute_75,code=compute_75)
endif()
