// A block computes a tile of one problem. A and B flow through a ring of stages in shared memory,
// and each warp sums Rows x Columns outputs over its slice of every stage. The tile leaves through
// shared memory too, so that stores are contiguous.
// Limit: a block takes microseconds to start and to end, so tiny problems are better served by the
// other kernels.
#pragma once

#include "kernels/common/partial_sums.cuh"
#include "kernels/gemm/column_copier.cuh"
#include "kernels/gemm/warp_tile.cuh"

namespace warpwatch {

template <class T>
__device__ void store_tile(T* c, int m, const T* shared, int pitch, Divisor rows, int columns) {
  constexpr int kInFlight = 4;
  const int count = rows.value() * columns;
  const int threads = static_cast<int>(blockDim.x * blockDim.y);
#pragma unroll 1
  for (int first = thread_in_block(); first < count; first += kInFlight * threads) {
    T values[kInFlight];
    unsigned offsets[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const auto [column, row] = rows.divide(min(first + i * threads, count - 1));
      values[i] = shared[column * pitch + row];
      offsets[i] = column * m + row;
    }
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      if (first + i * threads < count) in_global(c + offsets[i]) = values[i];
    }
  }
}

template <class T, int Rows, int Columns>
__global__ void __launch_bounds__(
    most_threads(GemmForm{GemmKernel::kTiled, Rows, Columns}.registers(sizeof(T))), 1)
    tiled_gemm(GemmView<T> gemm, TiledLayout layout, Meeting<T> meeting) {
  constexpr int kSize = sizeof(T);
  const auto [rest, column_tile] = layout.column_tiles.divide(blockIdx.x);
  const auto [problem, row_tile] = layout.row_tiles.divide(rest);
  const int first_row = row_tile * layout.rows.value();
  const int first_column = column_tile * layout.columns;
  const int first_depth = static_cast<int>(blockIdx.y) * layout.part_depth;
  const int rows = min(layout.rows.value(), gemm.m - first_row);
  const int columns = min(layout.columns, gemm.n - first_column);
  const int depth = min(layout.part_depth, gemm.k - first_depth);
  const SharedAddress a_stage = shared_address(dynamic_shared<T>());
  const SharedAddress b_stage = a_stage + layout.a.bytes;
  const ColumnCopier<T> a(
      a_stage, gemm.a + problem * gemm.a_size() + int64_t{first_depth} * gemm.m + first_row,
      layout.a);
  const ColumnCopier<T> b(
      b_stage, gemm.b + problem * gemm.b_size() + (first_column * gemm.k + first_depth), layout.b);

  // Fills a stage and moves on to the next, which is the oldest.
  unsigned stage = 0;
  const auto fill = [&](int first) {
    if (first < depth) {
      const int taken = min(layout.depth, depth - first);
      a.copy(layout.a, stage, int64_t{first} * layout.a.stride, rows, taken);
      b.copy(layout.b, stage, first * kSize, taken, columns);
    }
    commit_copies();
    const unsigned stage_bytes = layout.a.bytes + layout.b.bytes;
    stage = stage == (layout.stages - 1) * stage_bytes ? 0 : stage + stage_bytes;
  };
  const int ahead = (layout.stages - 1) * layout.depth;
#pragma unroll 1
  for (int first = 0; first < ahead; first += layout.depth) fill(first);
  meeting.prefetch();

  const auto [across, down] = layout.warps_down.divide(threadIdx.x / kWarpSize);
  const int row = down * Rows;
  const int column = across * Columns;
  // From a vote the compiler knows that the warp stays together, and keeps one offset for all
  // lanes.
  const bool has_outputs = __any_sync(~0U, row < rows && column < columns ? 1 : 0) != 0;
  WarpTile<T, Rows, Columns> warp(a_stage + a.lead() + row * kSize, layout.a.pitch,
                                  b_stage + b.lead() + column * layout.b.pitch, layout.b.pitch,
                                  columns - column);
#pragma unroll 1
  for (int first = 0; first < depth; first += layout.depth) {
    layout.stages == 2 ? await_copies<0>() : await_copies<1>();
    fill(first + ahead);
    if (has_outputs) warp.add(stage, layout.a.pitch, min(layout.depth, depth - first));
  }

  T sums[Rows * Columns / kWarpSize];
  warp.round_into(sums);
  __syncthreads();
  if (!add_partial_sums(sums, meeting)) return;
  if (blockDim.y > 1) __syncthreads();
  T* tile = dynamic_shared<T>();
  if (threadIdx.y == 0) warp.store(sums, tile + column * layout.c_pitch + row, layout.c_pitch);
  __syncthreads();
  store_tile(kept(gemm.c + problem * gemm.c_size() + (first_column * gemm.m + first_row)), gemm.m,
             tile, layout.c_pitch, rows == layout.rows.value() ? layout.rows : layout.last_rows,
             columns);
}

}  // namespace warpwatch
