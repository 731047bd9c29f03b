#pragma once

#include "kernels/common/portable.h"
#include "kernels/include/warpwatch/kernels.h"

namespace warpwatch {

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

}  // namespace warpwatch
