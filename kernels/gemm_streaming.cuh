// For a few columns the product is one pass over A, so A goes straight from memory to registers.
// A thread keeps Width rows and takes every blockDim.y-th column of A, which makes the block's
// reads contiguous. The slices of k are summed through shared memory at the end.
// Limit: n <= 8, and all of B in shared memory.
#pragma once

#include <algorithm>

#include "kernels/gemm.h"
#include "kernels/memory.cuh"

namespace warpwatch {

constexpr int kStreamingThreads = 320;
constexpr int kStreamingColumns = 8;
constexpr size_t kStreamingSharedBytes = 32 << 10;

template <class T, int Columns, int Width, int Loads = 8>
__global__ void __launch_bounds__(kStreamingThreads)
    streaming_gemm(GemmView<T> gemm, unsigned row_tiles) {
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
  const int depth = row < gemm.m ? gemm.k : 0;

  const T* a = gemm.a + problem * gemm.a_size() + int64_t{slice} * gemm.m + row;
  const int64_t step = int64_t{slices} * gemm.m;
  Pack<T, Width> ahead[Loads];
  const auto fetch = [&](int slot, int i) {
    if (i < depth) ahead[slot] = *reinterpret_cast<const Pack<T, Width>*>(a);
    a += step;
  };
  // Asked for before B, so that the two latencies overlap.
#pragma unroll
  for (int slot = 0; slot < Loads; ++slot) fetch(slot, slice + slot * slices);

  const T* b = gemm.b + problem * gemm.b_size();
  for (int i = thread; i < gemm.k; i += threads) {
    Pack<T, Columns> b_row;
#pragma unroll
    for (int j = 0; j < Columns; ++j) b_row.at[j] = j < gemm.n ? b[j * gemm.k + i] : T{0};
    pack_at<Columns>(shared + i * Columns) = b_row;
  }
  __syncthreads();

  Pack<T, Width> sums[Columns] = {};
  for (int first = slice; first < depth; first += Loads * slices) {
#pragma unroll
    for (int slot = 0; slot < Loads; ++slot) {
      const int i = first + slot * slices;
      if (i >= depth) continue;
      const Pack<T, Columns> b_row = pack_at<Columns>(shared + i * Columns);
#pragma unroll
      for (int j = 0; j < Columns; ++j) {
#pragma unroll
        for (int w = 0; w < Width; ++w) sums[j].at[w] += ahead[slot].at[w] * b_row.at[j];
      }
    }
#pragma unroll
    for (int slot = 0; slot < Loads; ++slot) fetch(slot, first + (Loads + slot) * slices);
  }

  __syncthreads();
#pragma unroll
  for (int j = 0; j < Columns; ++j) {
    pack_at<Width>(shared + (slice * Columns + j) * tile_rows + lane * Width) = sums[j];
  }
  __syncthreads();
  T* c = gemm.c + problem * gemm.c_size() + first_row;
  for (int output = thread; output < gemm.n * tile_rows; output += threads) {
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
  constexpr int kShortestSlice = 8;
  const int tiles_to_fill_card = ceil_div(2 * multiprocessors, shape.batch);
  const int tiles = std::max(ceil_div(row_packs, kStreamingThreads / 2),
                             std::min(tiles_to_fill_card, ceil_div(row_packs, kNarrowestTile)));
  const int lanes = ceil_div(row_packs, tiles);
  const int slices = std::min(kStreamingThreads / lanes, ceil_div(shape.k, kShortestSlice));
  return {static_cast<unsigned>(lanes), static_cast<unsigned>(slices)};
}

template <class T, int Columns, int Width, int Loads = 8>
void launch_streaming(const GemmView<T>& gemm, dim3 block, cudaStream_t stream) {
  const unsigned row_tiles = ceil_div(gemm.m / Width, block.x);
  const size_t bytes = sizeof(T) * Columns * std::max<size_t>(gemm.k, block.x * block.y * Width);
  streaming_gemm<T, Columns, Width, Loads>
      <<<row_tiles * gemm.batch, block, bytes, stream>>>(gemm, row_tiles);
}

}  // namespace warpwatch
