// Stands in front of cuBLAS's products.
#include "trace/products.h"
#include "trace/tracer.h"
#include "trace/wrappers.h"

namespace warpwatch::trace {
namespace {

// Newer than some headers that this is built with.
constexpr int kEmulatesFp32 = 4;
constexpr int kEmulatesFp64 = 8;

// A handle can have modes for several types, of which only that for the call's type matters.
int mode_for(cudaDataType type, int math) {
  math &= ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  if (type == CUDA_R_32F || type == CUDA_C_32F) return math & ~kEmulatesFp64;
  const int others = math & ~kEmulatesFp64;
  const bool is_for_fp32 = others == CUBLAS_TENSOR_OP_MATH ||
                           others == CUBLAS_TF32_TENSOR_OP_MATH || others == kEmulatesFp32;
  const bool is_fp64 = type == CUDA_R_64F || type == CUDA_C_64F;
  return (is_for_fp32 ? 0 : others) | (is_fp64 ? math & kEmulatesFp64 : 0);
}

RowId strided_gemm_ex(const Library& library, cublasHandle_t handle, cublasOperation_t of_a,
                      cublasOperation_t of_b, int m, int n, int k, const void* /*alpha*/,
                      const void* a, cudaDataType a_type, int lda, long long stride_a,
                      const void* b, cudaDataType b_type, int ldb, long long stride_b,
                      const void* beta, void* c, cudaDataType c_type, int ldc, long long stride_c,
                      int batch, cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  cublasPointerMode_t scalars = CUBLAS_POINTER_MODE_HOST;
  WARPWATCH_REAL(library, cublasGetMathMode)(handle, &math);
  WARPWATCH_REAL(library, cublasGetPointerMode_v2)(handle, &scalars);
  const int mode = mode_for(a_type, math);
  const bool is_tf32 = mode == CUBLAS_TF32_TENSOR_OP_MATH;
  if (scalars != CUBLAS_POINTER_MODE_HOST || (mode != CUBLAS_DEFAULT_MATH && !is_tf32)) return 0;
  if (is_tf32 && compute == CUBLAS_COMPUTE_32F) compute = CUBLAS_COMPUTE_32F_FAST_TF32;
  const Matrix left{a, a_type, lda, stride_a, of_a};
  const Matrix right{b, b_type, ldb, stride_b, of_b};
  const Matrix result{c, c_type, ldc, stride_c};
  return row_of(spec_of({m, n, k, batch, left, right, result, compute, beta}), "cublas");
}

RowId gemm_ex(const Library& library, cublasHandle_t handle, cublasOperation_t of_a,
              cublasOperation_t of_b, int m, int n, int k, const void* alpha, const void* a,
              cudaDataType a_type, int lda, const void* b, cudaDataType b_type, int ldb,
              const void* beta, void* c, cudaDataType c_type, int ldc, cublasComputeType_t compute,
              cublasGemmAlgo_t algorithm) {
  return strided_gemm_ex(library, handle, of_a, of_b, m, n, k, alpha, a, a_type, lda, 0, b, b_type,
                         ldb, 0, beta, c, c_type, ldc, 0, 1, compute, algorithm);
}

template <class T>
RowId strided_gemm(const Library& library, cublasHandle_t handle, cublasOperation_t of_a,
                   cublasOperation_t of_b, int m, int n, int k, const T* alpha, const T* a, int lda,
                   long long stride_a, const T* b, int ldb, long long stride_b, const T* beta, T* c,
                   int ldc, long long stride_c, int batch) {
  constexpr bool kIsFp64 = std::is_same_v<T, double> || std::is_same_v<T, cuDoubleComplex>;
  constexpr cudaDataType kReal = kIsFp64 ? CUDA_R_64F : CUDA_R_32F;
  constexpr cudaDataType kComplex = kIsFp64 ? CUDA_C_64F : CUDA_C_32F;
  constexpr cudaDataType kType = std::is_floating_point_v<T> ? kReal : kComplex;
  return strided_gemm_ex(library, handle, of_a, of_b, m, n, k, alpha, a, kType, lda, stride_a, b,
                         kType, ldb, stride_b, beta, c, kType, ldc, stride_c, batch,
                         kIsFp64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

template <class T>
RowId gemm(const Library& library, cublasHandle_t handle, cublasOperation_t of_a,
           cublasOperation_t of_b, int m, int n, int k, const T* alpha, const T* a, int lda,
           const T* b, int ldb, const T* beta, T* c, int ldc) {
  return strided_gemm(library, handle, of_a, of_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c,
                      ldc, 0, 1);
}

}  // namespace

#define WARPWATCH_IN_CUBLAS(function, count, around, note)                                         \
  WARPWATCH_WRAP("libcublas", ("libcublas.so.11", "libcublas.so.12", "libcublas.so.13"), function, \
                 count, around, note)
#define WARPWATCH_CUBLAS(function, count, describe) \
  WARPWATCH_IN_CUBLAS(function, count, as_library_call, describe)

// NOLINTBEGIN(readability-identifier-naming)
WARPWATCH_IN_CUBLAS(cublasCreate_v2, 1, timed_as<timeline::Activity::kPlan>,
                    Ignoring<decltype(cublasCreate_v2)>::all)
WARPWATCH_IN_CUBLAS(cublasDestroy_v2, 1, timed_as<timeline::Activity::kPlan>,
                    Ignoring<decltype(cublasDestroy_v2)>::all)
WARPWATCH_CUBLAS(cublasGemmEx, 19, gemm_ex)
WARPWATCH_CUBLAS(cublasSgemm_v2, 14, gemm<float>)
WARPWATCH_CUBLAS(cublasDgemm_v2, 14, gemm<double>)
WARPWATCH_CUBLAS(cublasCgemm_v2, 14, gemm<cuComplex>)
WARPWATCH_CUBLAS(cublasZgemm_v2, 14, gemm<cuDoubleComplex>)
WARPWATCH_CUBLAS(cublasGemmStridedBatchedEx, 23, strided_gemm_ex)
WARPWATCH_CUBLAS(cublasSgemmStridedBatched, 18, strided_gemm<float>)
WARPWATCH_CUBLAS(cublasDgemmStridedBatched, 18, strided_gemm<double>)
WARPWATCH_CUBLAS(cublasCgemmStridedBatched, 18, strided_gemm<cuComplex>)
WARPWATCH_CUBLAS(cublasZgemmStridedBatched, 18, strided_gemm<cuDoubleComplex>)
// NOLINTEND(readability-identifier-naming)

}  // namespace warpwatch::trace
