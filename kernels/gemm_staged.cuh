// With more columns the arithmetic counts too, and the registers are needed for sums. A and B flow
// through a ring of shared-memory stages, filled asynchronously. A lane keeps Rows rows, 32 apart,
// of its warp's Columns columns. Each column of A is copied from the 16-byte boundary before it,
// so that copies are wide whatever m and the alignment are.
// Limit: one block to a tile, so few problems with a long k leave the card idle.
#pragma once

#include "kernels/gemm.h"
#include "kernels/memory.cuh"

namespace warpwatch {

template <class T, int Rows, int Columns, int Warps, int Depth, int Stages>
__global__ void __launch_bounds__(Warps* kWarpSize)
    staged_gemm(GemmView<T> gemm, unsigned row_tiles, unsigned column_tiles) {
  constexpr int kThreads = Warps * kWarpSize;
  constexpr int kWidth = kWidestAccess / sizeof(T);
  constexpr int kTileRows = Rows * kWarpSize;
  constexpr int kTileColumns = Warps * Columns;
  constexpr int kPacks = kTileRows / kWidth + 1;
  constexpr int kPitch = kPacks * kWidth;
  __shared__ alignas(kWidestAccess) T a_ring[Stages][Depth * kPitch];
  __shared__ alignas(kWidestAccess) T b_ring[Stages][kTileColumns * Depth];

  const int thread = static_cast<int>(threadIdx.x);
  const int first_column = static_cast<int>(blockIdx.x % column_tiles) * kTileColumns;
  const int first_row = static_cast<int>(blockIdx.x / column_tiles % row_tiles) * kTileRows;
  const int64_t problem = blockIdx.x / column_tiles / row_tiles;
  const int rows = min(kTileRows, gemm.m - first_row);
  const T* a = gemm.a + problem * gemm.a_size() + first_row;
  const T* b = gemm.b + problem * gemm.b_size() + first_column * gemm.k;
  const int first_shift = static_cast<int>(reinterpret_cast<uintptr_t>(a) / sizeof(T) % kWidth);
  // How far past a boundary a stage's i-th column starts; the same in every stage.
  const auto shift = [&](int i) { return (first_shift + i * gemm.m) & (kWidth - 1); };

  const auto fill = [&](int stage, int first) {
    const int left = gemm.k - first;
    const T* source = a + int64_t{first} * gemm.m;
    if (left > 0) {
#pragma unroll
      for (int base = 0; base < Depth * kPacks; base += kThreads) {
        const int pack = base + thread;
        const int i = pack / kPacks;
        const int row = pack % kPacks * kWidth - shift(i);
        if (i >= Depth || row >= rows) continue;
        copy_async<kWidth>(&a_ring[stage][pack * kWidth], source + (i * gemm.m + row),
                           i < left ? min(kWidth, rows - row) : 0);
      }
#pragma unroll
      for (int base = 0; base < kTileColumns * Depth; base += kThreads) {
        const int j = (base + thread) / Depth;
        const int i = (base + thread) % Depth;
        copy_async<1>(&b_ring[stage][base + thread], b + first + (j * gemm.k + i),
                      i < left && first_column + j < gemm.n ? 1 : 0);
      }
    }
    commit_copies();
  };
  static_assert(kTileColumns * Depth % kThreads == 0 && Depth % kWidth == 0);

  const int lane = thread % kWarpSize;
  const int warp_column = thread / kWarpSize * Columns;
  T sums[Columns][Rows] = {};
  for (int stage = 0; stage < Stages - 1; ++stage) fill(stage, stage * Depth);
  for (int first = 0, stage = 0; first < gemm.k; first += Depth, stage = (stage + 1) % Stages) {
    await_copies<Stages - 2>();
    fill((stage + Stages - 1) % Stages, first + (Stages - 1) * Depth);
#pragma unroll 2
    for (int group = 0; group < Depth; group += kWidth) {
      T a_values[kWidth][Rows];
#pragma unroll
      for (int i = 0; i < kWidth; ++i) {
#pragma unroll
        for (int r = 0; r < Rows; ++r) {
          a_values[i][r] = a_ring[stage][(group + i) * kPitch + shift(i) + lane + r * kWarpSize];
        }
      }
#pragma unroll
      for (int j = 0; j < Columns; ++j) {
        const auto b_values = pack_at<kWidth>(&b_ring[stage][(warp_column + j) * Depth + group]);
#pragma unroll
        for (int i = 0; i < kWidth; ++i) {
#pragma unroll
          for (int r = 0; r < Rows; ++r) sums[j][r] += a_values[i][r] * b_values.at[i];
        }
      }
    }
  }

  const int column = first_column + warp_column;
  T* c = gemm.c + problem * gemm.c_size() + column * gemm.m + first_row + lane;
#pragma unroll
  for (int j = 0; j < Columns; ++j) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const bool inside = column + j < gemm.n && lane + r * kWarpSize < rows;
      if (inside) c[j * gemm.m + r * kWarpSize] = sums[j][r];
    }
  }
}

template <class T, int Rows, int Columns, int Warps = 2, int Depth = 8, int Stages = 4>
void launch_staged(const GemmView<T>& gemm, cudaStream_t stream) {
  const unsigned row_tiles = ceil_div(gemm.m, Rows * kWarpSize);
  const unsigned column_tiles = ceil_div(gemm.n, Warps * Columns);
  staged_gemm<T, Rows, Columns, Warps, Depth, Stages>
      <<<row_tiles * column_tiles * gemm.batch, Warps * kWarpSize, 0, stream>>>(gemm, row_tiles,
                                                                                column_tiles);
}

}  // namespace warpwatch
