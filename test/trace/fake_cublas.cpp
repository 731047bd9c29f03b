// Stands in for cuBLAS. A product takes a nanosecond for each of m, times FAKE_SLOWDOWN.
#include <cublas_v2.h>

#include <cstdlib>

#include "test/trace/fake_cuda.h"

namespace {

FakeHandle modes_of(cublasHandle_t handle) {
  if (handle == nullptr) return {FAKE_MAJOR};
  const FakeHandle modes = *reinterpret_cast<const FakeHandle*>(handle);
  if (modes.major != FAKE_MAJOR) std::abort();
  return modes;
}

}  // namespace

// The names are cuBLAS's own.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cublasStatus_t cublasGetProperty(libraryPropertyType which, int* value) {
  *value = which == MAJOR_VERSION ? FAKE_MAJOR : 0;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  *mode = static_cast<cublasMath_t>(modes_of(handle).math);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  *mode = static_cast<cublasPointerMode_t>(modes_of(handle).pointers);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b,
                              int m, int n, int k, const float* alpha, const float* a, int lda,
                              const float* b, int ldb, const float* beta, float* c, int ldc) {
  modes_of(handle);
  // As one library calls another.
  if (n > 1) cublasSgemm_v2(handle, of_a, of_b, m, 1, k, alpha, a, lda, b, ldb, beta, c, ldc);
  const char* slowdown = std::getenv("FAKE_SLOWDOWN");
  fake_launch(slowdown == nullptr ? "old_gemm" : "new_gemm",
              slowdown == nullptr ? m : m * std::strtoull(slowdown, nullptr, 10));
  return CUBLAS_STATUS_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
