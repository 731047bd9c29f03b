// Tiny problems lie side by side in memory, so a block copies a run of them as two flat arrays,
// and each thread then computes a 4 x 4 tile of one.
// Limit: floats, and m, n and k up to 32. Wide needs is_wide(), and operands aligned to 16 bytes.
#pragma once

#include "kernels/common/memory.cuh"
#include "kernels/gemm/layout.h"

namespace warpwatch {

template <bool Wide>
__device__ void copy_flat(float* shared, const float* global, int count) {
  constexpr int kWidth = Wide ? kWidestAccess / sizeof(float) : 1;
  const int step = static_cast<int>(blockDim.x) * kWidth;
  for (int i = static_cast<int>(threadIdx.x) * kWidth; i < count; i += step)
    Wide ? copy_piece(shared_address(shared + i), global + i) : copy_async(shared + i, global + i);
}

template <bool Wide>
__global__ void small_gemm(GemmView<float> gemm, int problems_per_block) {
  constexpr int kStep = Wide ? kSmallTile : 1;
  const int a_size = gemm.m * gemm.k;
  const int b_size = gemm.k * gemm.n;
  const int first = static_cast<int>(blockIdx.x) * problems_per_block;
  const int problems = min(problems_per_block, gemm.batch - first);
  auto* a = dynamic_shared<float>();
  float* b = a + problems_per_block * a_size;
  copy_flat<Wide>(a, gemm.a + int64_t{first} * a_size, problems * a_size);
  copy_flat<Wide>(b, gemm.b + int64_t{first} * b_size, problems * b_size);
  commit_copies();

  const int row_tiles = (gemm.m + kSmallTile - 1) / kSmallTile;
  const int column_tiles = (gemm.n + kSmallTile - 1) / kSmallTile;
  const int thread = static_cast<int>(threadIdx.x);
  const int problem = thread / (row_tiles * column_tiles);
  // A thread's columns, and its rows unless Wide, are a whole tiling apart: neighbouring threads
  // then touch neighbouring addresses.
  const auto row = [&](int r) {
    return Wide ? thread % row_tiles * kSmallTile + r : thread % row_tiles + r * row_tiles;
  };
  const auto column = [&](int j) { return thread / row_tiles % column_tiles + j * column_tiles; };
  await_copies<0>();
  if (problem >= problems) return;

  a += problem * a_size;
  b += problem * b_size;
  Pack<float, kSmallTile> sums[kSmallTile] = {};
  for (int depth = 0; depth < gemm.k; depth += kStep) {
    Pack<float, kSmallTile> a_values[kStep];
#pragma unroll
    for (int i = 0; i < kStep; ++i) {
      float* a_column = a + (depth + i) * gemm.m;
      if constexpr (Wide) {
        a_values[i] = pack_at<kSmallTile>(a_column + row(0));
      } else {
        for (int r = 0; r < kSmallTile; ++r) a_values[i].at[r] = a_column[min(row(r), gemm.m - 1)];
      }
    }
#pragma unroll
    for (int j = 0; j < kSmallTile; ++j) {
      const auto b_values = pack_at<kStep>(b + min(column(j), gemm.n - 1) * gemm.k + depth);
#pragma unroll
      for (int i = 0; i < kStep; ++i) {
        for (int r = 0; r < kSmallTile; ++r) sums[j].at[r] += a_values[i].at[r] * b_values.at[i];
      }
    }
  }

  float* c = gemm.c + (first + problem) * gemm.c_size();
#pragma unroll
  for (int j = 0; j < kSmallTile; ++j) {
    if (column(j) >= gemm.n) continue;
    if constexpr (Wide) {
      pack_at<kSmallTile>(c + column(j) * gemm.m + row(0)) = sums[j];
    } else {
      for (int r = 0; r < kSmallTile; ++r) {
        if (row(r) < gemm.m) c[column(j) * gemm.m + row(r)] = sums[j].at[r];
      }
    }
  }
}

}  // namespace warpwatch
