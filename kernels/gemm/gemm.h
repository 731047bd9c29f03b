#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/common/portable.h"

namespace warpwatch {

// C = A B for `batch` column-major problems, packed one after another. A is m x k, B is k x n.
struct GemmShape {
  int m, n, k, batch;

  [[nodiscard]] WARPWATCH_PORTABLE int64_t a_size() const { return int64_t{m} * k; }
  [[nodiscard]] WARPWATCH_PORTABLE int64_t b_size() const { return int64_t{k} * n; }
  [[nodiscard]] WARPWATCH_PORTABLE int64_t c_size() const { return int64_t{m} * n; }
};

template <class T>
struct GemmView : GemmShape {
  const T* a;
  const T* b;
  T* c;
};

// What one thread of the naive kernel does.
template <class T>
WARPWATCH_PORTABLE void naive_gemm_element(const GemmView<T>& gemm, int64_t row, int64_t column,
                                           int64_t problem) {
  if (row >= gemm.m || column >= gemm.n || problem >= gemm.batch) return;
  const T* a = gemm.a + problem * gemm.a_size() + row;
  const T* b = gemm.b + problem * gemm.b_size() + column * gemm.k;
  T sum = 0;
  for (int i = 0; i < gemm.k; ++i) sum += a[int64_t{i} * gemm.m] * b[i];
  gemm.c[problem * gemm.c_size() + column * gemm.m + row] = sum;
}

template <class T>
cudaError_t launch_naive_gemm(const GemmView<T>& gemm, cudaStream_t stream);

constexpr const char* kTunedGemmRange = "n up to 64, and m and k up to 16M";

constexpr bool tuned_gemm_supports(const GemmShape& shape) {
  return shape.n <= 64 && shape.m <= (1 << 24) && shape.k <= (1 << 24);
}

template <class T>
cudaError_t launch_tuned_gemm(const GemmView<T>& gemm, int multiprocessors, cudaStream_t stream);

}  // namespace warpwatch
