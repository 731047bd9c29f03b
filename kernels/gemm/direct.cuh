// Operands go straight from memory to registers. A thread sums Rows x Columns outputs over its
// slice of k. Threads are numbered on through rows, columns and problems, so none is idle however
// small a problem is.
// Limit: a value is loaded by every thread that uses it, so one of m, n and k has to be small. Each
// operand has fewer than 2^31 values.
#pragma once

#include "kernels/common/partial_sums.cuh"
#include "kernels/gemm/layout.h"

namespace warpwatch {

// Loads InFlight of this slice's columns of A and rows of B, and only then adds them.
template <int InFlight, class T, int Rows, int Columns>
__device__ void add_products(T (&sums)[Rows * Columns], const T* const (&a)[Rows],
                             const T* const (&b)[Columns], unsigned m, unsigned depth,
                             unsigned end) {
  T a_values[InFlight][Rows];
  T b_values[InFlight][Columns];
#pragma unroll
  for (int i = 0; i < InFlight; ++i, depth += blockDim.y) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) a_values[i][r] = load_or_zero(a[r] + depth * m, depth < end);
#pragma unroll
    for (int j = 0; j < Columns; ++j) b_values[i][j] = load_or_zero(b[j] + depth, depth < end);
  }
#pragma unroll
  for (int i = 0; i < InFlight; ++i) {
#pragma unroll
    for (int s = 0; s < Rows * Columns; ++s)
      sums[s] += a_values[i][s % Rows] * b_values[i][s / Rows];
  }
}

template <class T, int Rows, int Columns>
__global__ void __launch_bounds__(
    most_threads(GemmForm{GemmKernel::kDirect, Rows, Columns}.registers(sizeof(T))), 1)
    direct_gemm(GemmView<T> gemm, DirectLayout layout, Meeting<T> meeting) {
  constexpr int kInFlight = GemmForm{GemmKernel::kDirect, Rows, Columns}.loads_in_flight(sizeof(T));
  const auto [rest, first_row] =
      layout.row_step.divide((blockIdx.x * blockDim.z + threadIdx.z) * blockDim.x + threadIdx.x);
  const auto [problem, first_column] = layout.column_step.divide(rest);
  const unsigned m = gemm.m;
  const unsigned n = gemm.n;
  const unsigned k = gemm.k;
  const unsigned start = blockIdx.y * layout.part_depth + threadIdx.y;
  const unsigned end = problem < gemm.batch ? min((blockIdx.y + 1) * layout.part_depth, k) : 0;

  // Rows and columns past the end repeat the last one, and their sums are dropped.
  const T* a[Rows];
  const T* b[Columns];
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const int row = min(first_row + r * layout.row_step.value(), gemm.m - 1);
    a[r] = kept(gemm.a + (problem * k * m + row));
  }
#pragma unroll
  for (int j = 0; j < Columns; ++j) {
    const int column = min(first_column + j * layout.column_step.value(), gemm.n - 1);
    b[j] = kept(gemm.b + (problem * n + column) * k);
  }

  meeting.prefetch();
  T sums[Rows * Columns] = {};
  // With a short k most instructions would go to loads past its end.
  if (layout.part_depth <= blockDim.y) {
    add_products<1>(sums, a, b, m, start, end);
  } else if (layout.part_depth <= 2 * blockDim.y) {
    add_products<2>(sums, a, b, m, start, end);
  } else if (kInFlight > 4 && layout.part_depth <= 4 * blockDim.y) {
    add_products<4>(sums, a, b, m, start, end);
  } else {
#pragma unroll 1
    for (unsigned depth = start; depth < end; depth += kInFlight * blockDim.y)
      add_products<kInFlight>(sums, a, b, m, depth, end);
  }

  if (!add_partial_sums(sums, meeting) || threadIdx.y != 0 || problem >= gemm.batch) return;
  T* c = kept(gemm.c + ((problem * n + first_column) * m + first_row));
#pragma unroll
  for (int s = 0; s < Rows * Columns; ++s) {
    const unsigned row = s % Rows * layout.row_step.value();
    const unsigned column = s / Rows * layout.column_step.value();
    if (first_row + row < m && first_column + column < n)
      in_global(c + (column * m + row)) = sums[s];
  }
}

}  // namespace warpwatch
