// With one or two columns the product is one pass over A, so B waits in shared memory and A goes
// straight to registers. A thread keeps Width rows and takes every blockDim.y-th column of A, which
// makes the block's reads contiguous.
// Limit: all of B in shared memory, and so no split between blocks.
#pragma once

#include "kernels/common/partial_sums.cuh"
#include "kernels/gemm/layout.h"

namespace warpwatch {

template <class T, int Columns, int Width>
__global__ void __launch_bounds__(kStreamingThreads, sizeof(T) * Width == sizeof(float) ? 3 : 0)
    streaming_gemm(GemmView<T> gemm, StreamingLayout layout) {
  constexpr int kLoads =
      GemmForm{GemmKernel::kStreaming, Width, Columns}.loads_in_flight(sizeof(T));
  const unsigned row_tiles = layout.row_tiles;
  const int slice_depth = layout.slice_depth;
  T* shared = dynamic_shared<T>();
  const int lane = static_cast<int>(threadIdx.x);
  const int slice = static_cast<int>(threadIdx.y);
  const int slices = static_cast<int>(blockDim.y);
  const int thread = slice * static_cast<int>(blockDim.x) + lane;
  const int threads = slices * static_cast<int>(blockDim.x);
  const int tile_rows = static_cast<int>(blockDim.x) * Width;
  const int first_row = static_cast<int>(blockIdx.x % row_tiles) * tile_rows;
  const int64_t problem = blockIdx.x / row_tiles;
  const int row = first_row + lane * Width;
  // How many columns of A this thread has yet to add.
  int left = row < gemm.m ? slice_depth - ((slice_depth - 1) * slices + slice < gemm.k ? 0 : 1) : 0;

  const T* a = gemm.a + problem * gemm.a_size() + int64_t{slice} * gemm.m + row;
  const int64_t step = int64_t{slices} * gemm.m;
  Pack<T, Width> ahead[kLoads];
  const auto fetch = [&](int count) {
#pragma unroll
    for (int slot = 0; slot < kLoads; ++slot, a += step) {
      if (slot < count) ahead[slot] = load_streaming<Width>(a);
    }
  };
  fetch(left);  // Before B, so that the two latencies overlap.

  // Each slice's rows of B lie together, at offsets that the compiler knows.
  const T* b = gemm.b + problem * gemm.b_size();
  for (unsigned i = thread; i < gemm.k; i += threads) {
    Pack<T, Columns> b_row;
#pragma unroll
    for (int j = 0; j < Columns; ++j) b_row.at[j] = b[j * gemm.k + i];
    pack_at<Columns>(shared + (i % blockDim.y * slice_depth + i / blockDim.y) * Columns) = b_row;
  }
  __syncthreads();

  T sums[Columns * Width] = {};
  T* b_rows = shared + slice * slice_depth * Columns;
  const auto add = [&](int count) {
#pragma unroll
    for (int slot = 0; slot < kLoads; ++slot, b_rows += Columns) {
      if (slot >= count) continue;
      const Pack<T, Columns> b_row = pack_at<Columns>(b_rows);
#pragma unroll
      for (int j = 0; j < Columns; ++j) {
#pragma unroll
        for (int w = 0; w < Width; ++w) sums[j * Width + w] += ahead[slot].at[w] * b_row.at[j];
      }
    }
  };
  // Whole groups run without bounds tests, which would double the instructions.
#pragma unroll 1
  for (; left >= 2 * kLoads; left -= kLoads) {
    add(kLoads);
    fetch(kLoads);
  }
#pragma unroll 1
  for (; left > 0; left -= kLoads) {
    add(left);
    fetch(left - kLoads);
  }

  if (slices > 1) __syncthreads();  // The sums take the place of B.
  add_slices(sums);
  if (slice != 0 || row >= gemm.m) return;
  T* c = gemm.c + problem * gemm.c_size() + row;
#pragma unroll
  for (int j = 0; j < Columns; ++j) {
    Pack<T, Width> rows;
    for (int w = 0; w < Width; ++w) rows.at[w] = sums[j * Width + w];
    pack_at<Width>(c + j * gemm.m) = rows;
  }
}

}  // namespace warpwatch
