// Stands in for cuBLASLt's product, as another tool's wrapper would: without a version.
#include <cublasLt.h>

#include "test/trace/fake_cuda.h"

// The names are cuBLAS's own.
// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name)
extern "C" {

cublasStatus_t cublasLtGetProperty(libraryPropertyType which, int* value) {
  *value = which == MAJOR_VERSION ? 13 : 9;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t, const void*, const void*,
                              cublasLtMatrixLayout_t, const void*, cublasLtMatrixLayout_t,
                              const void*, const void*, cublasLtMatrixLayout_t, void*,
                              cublasLtMatrixLayout_t, const cublasLtMatmulAlgo_t*, void*, size_t,
                              cudaStream_t) {
  fake_launch("light_gemm", 1000);
  return CUBLAS_STATUS_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name)
