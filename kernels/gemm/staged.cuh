// With more columns the arithmetic counts too, and the registers are needed for sums. A and B flow
// through a ring of shared-memory stages, filled asynchronously. A lane keeps Rows rows, 32 apart,
// of its warp's Columns columns. Each column of A is copied from the 16-byte boundary before it,
// so that copies are wide whatever m and the alignment are.
// Limit: one block to a tile, so few problems with a long k leave the card idle.
#pragma once

#include "kernels/common/memory.cuh"
#include "kernels/gemm/gemm.h"

namespace warpwatch {

constexpr int kStagedWarps = 2;
constexpr int kStagedThreads = kStagedWarps * kWarpSize;
constexpr int kStageDepth = 8;
constexpr int kStages = 4;

// The part of one problem that a block computes.
template <class T>
struct StagedTile : GemmView<T> {  // The pointers are to its corner.
  int wide_depth;  // A stage that ends past this column is too near the end of A for wide copies.
  int rows, columns;  // Inside the problem.

  // How far past a 16-byte boundary a stage's i-th column of A starts; the same in every stage.
  [[nodiscard]] __device__ int shift(int i) const {
    const auto first = static_cast<unsigned>(reinterpret_cast<uintptr_t>(this->a) / sizeof(T));
    return static_cast<int>((first + i * this->m) % (kWidestAccess / sizeof(T)));
  }
};

// kStageDepth columns of A and rows of B.
template <class T, int Rows, int Columns>
struct Stage {
  static constexpr int kWidth = kWidestAccess / sizeof(T);
  static constexpr int kPacks = Rows * kWarpSize / kWidth + 1;
  static constexpr int kPitch = kPacks * kWidth;
  static constexpr int kBValues = kStagedWarps * Columns * kStageDepth;
  static_assert(kBValues % kStagedThreads == 0 && kStageDepth % kWidth == 0);

  alignas(kWidestAccess) T a[kStageDepth * kPitch];
  alignas(kWidestAccess) T b[kBValues];

  // For the very end of A, past which a wide copy would reach.
  __device__ void fill_a_narrowly(const StagedTile<T>& tile, const T* source, int left) {
#pragma unroll 1
    for (int index = static_cast<int>(threadIdx.x); index < kStageDepth * kPitch;
         index += kStagedThreads) {
      const int i = index / kPitch;
      const int row = index % kPitch - tile.shift(i);
      const bool inside = i < left && row >= 0 && row < tile.rows;
      copy_async<1>(&a[index], source + (inside ? i * tile.m + row : 0), inside);
    }
  }

  __device__ void fill_a(const StagedTile<T>& tile, const T* source, int left) {
#pragma unroll
    for (int base = 0; base < kStageDepth * kPacks; base += kStagedThreads) {
      const int pack = base + static_cast<int>(threadIdx.x % kStagedThreads);
      const int i = pack / kPacks;
      const int row = pack % kPacks * kWidth - tile.shift(i);
      if (pack >= kStageDepth * kPacks) break;
      copy_async<kWidth>(&a[pack * kWidth], source + (i * tile.m + row),
                         i < left && row < tile.rows);
    }
  }

  // Past k it fills with zeros.
  __device__ void fill(const StagedTile<T>& tile, int first) {
    const int thread = static_cast<int>(threadIdx.x);
    const int left = tile.k - first;
    if (left <= 0) return;
    const int64_t offset = int64_t{first} * tile.m;
    if (first + kStageDepth <= tile.wide_depth) {
      fill_a(tile, tile.a + offset, left);
    } else {
      fill_a_narrowly(tile, tile.a + offset, left);
    }
    // Columns past n repeat the last one, and their sums are dropped.
    const int i = thread % kStageDepth;
    const T* source = tile.b + first + min(i, left - 1);
#pragma unroll
    for (int base = 0; base < kBValues; base += kStagedThreads) {
      const int j = min((base + thread) / kStageDepth, tile.columns - 1);
      copy_async<1>(&b[base + thread], source + j * tile.k, i < left);
    }
  }

  __device__ void add_to(T (&sums)[Columns][Rows], const StagedTile<T>& tile, int lane,
                         int warp_column) {
#pragma unroll 2
    for (int group = 0; group < kStageDepth; group += kWidth) {
      T a_values[kWidth][Rows];
#pragma unroll
      for (int i = 0; i < kWidth; ++i) {
#pragma unroll
        for (int r = 0; r < Rows; ++r) {
          a_values[i][r] = a[(group + i) * kPitch + tile.shift(i) + lane + r * kWarpSize];
        }
      }
#pragma unroll
      for (int j = 0; j < Columns; ++j) {
        const auto b_values = pack_at<kWidth>(&b[(warp_column + j) * kStageDepth + group]);
#pragma unroll
        for (int i = 0; i < kWidth; ++i) {
#pragma unroll
          for (int r = 0; r < Rows; ++r) sums[j][r] += a_values[i][r] * b_values.at[i];
        }
      }
    }
  }
};

template <class T, int Rows, int Columns>
__global__ void __launch_bounds__(kStagedThreads)
    staged_gemm(GemmView<T> gemm, unsigned row_tiles, unsigned column_tiles) {
  __shared__ Stage<T, Rows, Columns> ring[kStages];
  const int first_column = static_cast<int>(blockIdx.x % column_tiles) * kStagedWarps * Columns;
  const int first_row = static_cast<int>(blockIdx.x / column_tiles % row_tiles) * Rows * kWarpSize;
  const int64_t problem = blockIdx.x / column_tiles / row_tiles;
  // The wide copies of a column reach up to a pitch past its start.
  const int64_t columns_to_end =
      (gemm.batch - problem) * gemm.k - Stage<T, Rows, Columns>::kPitch / gemm.m - 1;
  const int wide_depth = columns_to_end < INT32_MAX ? static_cast<int>(columns_to_end) : INT32_MAX;
  const StagedTile<T> tile{{gemm, gemm.a + problem * gemm.a_size() + first_row,
                            gemm.b + problem * gemm.b_size() + first_column * gemm.k,
                            gemm.c + problem * gemm.c_size() + first_column * gemm.m + first_row},
                           wide_depth,
                           min(Rows * kWarpSize, gemm.m - first_row),
                           gemm.n - first_column};
  const int lane = static_cast<int>(threadIdx.x) % kWarpSize;
  const int warp_column = static_cast<int>(threadIdx.x) / kWarpSize * Columns;

  T sums[Columns][Rows] = {};
  for (int stage = 0; stage < kStages - 1; ++stage) {
    ring[stage].fill(tile, stage * kStageDepth);
    commit_copies();
  }
  for (int first = 0, stage = 0; first < gemm.k;
       first += kStageDepth, stage = (stage + 1) % kStages) {
    await_copies<kStages - 2>();
    ring[(stage + kStages - 1) % kStages].fill(tile, first + (kStages - 1) * kStageDepth);
    commit_copies();
    ring[stage].add_to(sums, tile, lane, warp_column);
  }

  T* c = tile.c + warp_column * gemm.m + lane;
#pragma unroll
  for (int j = 0; j < Columns; ++j) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const bool inside = warp_column + j < tile.columns && lane + r * kWarpSize < tile.rows;
      if (inside) c[j * gemm.m + r * kWarpSize] = sums[j][r];
    }
  }
}

template <class T, int Rows, int Columns>
void launch_staged(const GemmView<T>& gemm, cudaStream_t stream) {
  const unsigned row_tiles = ceil_div(gemm.m, Rows * kWarpSize);
  const unsigned column_tiles = ceil_div(gemm.n, kStagedWarps * Columns);
  staged_gemm<T, Rows, Columns>
      <<<row_tiles * column_tiles * gemm.batch, kStagedThreads, 0, stream>>>(gemm, row_tiles,
                                                                             column_tiles);
}

}  // namespace warpwatch
