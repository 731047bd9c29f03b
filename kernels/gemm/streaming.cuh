// For a few columns the product is one pass over A, so A goes straight from memory to registers.
// A thread keeps Width rows and takes every blockDim.y-th column of A, which makes the block's
// reads contiguous. The slices of k are summed through shared memory at the end.
// Limit: n <= 8, and all of B in shared memory.
#pragma once

#include <algorithm>

#include "kernels/common/memory.cuh"
#include "kernels/gemm/gemm.h"

namespace warpwatch {

constexpr int kStreamingThreads = 320;
constexpr int kStreamingColumns = 8;
constexpr size_t kStreamingSharedBytes = 32 << 10;

// What counts is the bytes in flight. Eight columns of floats have the registers for 16 loads only
// if the compiler is held to three blocks a multiprocessor.
template <class T, int Columns, int Width>
constexpr bool kStreamsDeeply =
    sizeof(T) == sizeof(float) && (Width == 1 || (Width == 2 && Columns == kStreamingColumns));

template <class T, int Columns, int Width>
__global__ void __launch_bounds__(kStreamingThreads, (kStreamsDeeply<T, Columns, Width> ? 3 : 0))
    streaming_gemm(GemmView<T> gemm, unsigned row_tiles, int slice_depth) {
  constexpr int kLoads = kStreamsDeeply<T, Columns, Width> ? 16 : 8;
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
    for (int j = 0; j < Columns; ++j) b_row.at[j] = j < gemm.n ? b[j * gemm.k + i] : T{0};
    pack_at<Columns>(shared + (i % blockDim.y * slice_depth + i / blockDim.y) * Columns) = b_row;
  }
  __syncthreads();

  Pack<T, Width> sums[Columns] = {};
  T* b_rows = shared + slice * slice_depth * Columns;
  const auto add = [&](int count) {
#pragma unroll
    for (int slot = 0; slot < kLoads; ++slot, b_rows += Columns) {
      if (slot >= count) continue;
      const Pack<T, Columns> b_row = pack_at<Columns>(b_rows);
#pragma unroll
      for (int j = 0; j < Columns; ++j) {
#pragma unroll
        for (int w = 0; w < Width; ++w) sums[j].at[w] += ahead[slot].at[w] * b_row.at[j];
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

  __syncthreads();
#pragma unroll
  for (int j = 0; j < Columns; ++j) {
    pack_at<Width>(shared + (slice * Columns + j) * tile_rows + lane * Width) = sums[j];
  }
  __syncthreads();
  T* c = gemm.c + problem * gemm.c_size() + first_row;
  // Whole warps, so that their stores fill whole sectors.
  const int writers = threads < kWarpSize ? threads : threads - threads % kWarpSize;
  for (int output = thread; output < gemm.n * tile_rows && thread < writers; output += writers) {
    const int j = output / tile_rows;
    const int r = output - j * tile_rows;
    T sum = 0;
#pragma unroll 4
    for (int s = 0; s < slices; ++s) sum += shared[s * Columns * tile_rows + output];
    if (first_row + r < gemm.m) c[j * gemm.m + r] = sum;
  }
}

// With many problems a block takes whole columns. With few, the rows are spread over the card and
// k over the block, so that each thread waits for memory only once or twice.
inline dim3 streaming_block(int row_packs, const GemmShape& shape, int multiprocessors) {
  constexpr int kNarrowestTile = 8;
  const int tiles_to_fill_card = ceil_div(2 * multiprocessors, shape.batch);
  const int tiles = std::max(ceil_div(row_packs, kStreamingThreads),
                             std::min(tiles_to_fill_card, ceil_div(row_packs, kNarrowestTile)));
  const int lanes = ceil_div(row_packs, tiles);
  // Once the card is full, more slices only add to the final sum.
  const bool card_is_full = int64_t{shape.batch} * row_packs >= int64_t{4096} * multiprocessors;
  const int shortest_slice = card_is_full ? std::max(64, 32 * std::min(shape.n, 4)) : 8;
  const int slices = std::clamp(shape.k / shortest_slice, 1, kStreamingThreads / lanes);
  return {static_cast<unsigned>(lanes), static_cast<unsigned>(slices)};
}

template <class T, int Columns, int Width>
void launch_streaming(const GemmView<T>& gemm, dim3 block, cudaStream_t stream) {
  const unsigned row_tiles = ceil_div(gemm.m / Width, block.x);
  const int slice_depth = ceil_div(gemm.k, block.y);
  const size_t bytes =
      sizeof(T) * Columns * block.y * std::max<size_t>(slice_depth, block.x * Width);
  streaming_gemm<T, Columns, Width>
      <<<row_tiles * gemm.batch, block, bytes, stream>>>(gemm, row_tiles, slice_depth);
}

}  // namespace warpwatch
