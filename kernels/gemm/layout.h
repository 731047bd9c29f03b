// What the host works out for each kernel: how a plan divides the product, and the launch.
#pragma once

#include "kernels/common/divisor.h"
#include "kernels/gemm/plan.h"

namespace warpwatch {

constexpr int kSmallLimit = 32;
constexpr int kSmallTile = 4;

constexpr bool is_wide(const GemmShape& shape) {
  return shape.m % kSmallTile == 0 && shape.k % kSmallTile == 0;
}

constexpr int kStreamingThreads = 320;

struct StreamingLayout {
  unsigned row_tiles;
  int slice_depth;
};

struct DirectLayout {
  // A thread's rows and columns are this far apart, so that neighbours touch neighbouring values.
  Divisor row_step, column_step;
  unsigned part_depth;
};

// How the columns of an operand are copied into a stage. Each thread copies one piece of 16 bytes
// from every few columns.
struct StagedColumns {
  unsigned stride, pitch;  // Bytes between columns, in global memory and in the stage.
  unsigned bytes;          // Of the stage's part for this operand.
  Divisor pieces;          // Of a column.
  int copiers;             // Threads. None if the block cannot copy such a stage.

  unsigned global_step, shared_step;  // Bytes from a thread's piece to its next.
  bool packed;                        // The columns are whole, and are copied as one long column.
};

struct TiledLayout {
  Divisor column_tiles, row_tiles, warps_down;
  Divisor rows, last_rows;  // Of a tile.
  int columns;
  int part_depth, depth, stages;
  StagedColumns a, b;
  int c_pitch;  // In values.
};

// The layout is the number of problems in a block.
LaidOut<int> lay_out_small(const GemmShape& shape, int size);
LaidOut<StreamingLayout> lay_out_streaming(const GemmShape& shape, const GemmPlan& plan, int size);
LaidOut<DirectLayout> lay_out_direct(const GemmShape& shape, const GemmPlan& plan, int size);
// Unless A and B are `aligned` to 16 bytes, each column may reach into one more piece.
LaidOut<TiledLayout> lay_out_tiled(const GemmShape& shape, const GemmPlan& plan, int size,
                                   bool aligned);

Launch launch_of(const GemmShape& shape, const GemmPlan& plan, int size);

// The workspace starts with a count for each blockIdx.x, and then has the sums of every block.
constexpr int kMostSplitTiles = 16384;
constexpr size_t kArrivalsBytes = kMostSplitTiles * sizeof(unsigned);
double workspace_bytes(const GemmPlan& plan, const Launch& launch, int size);

}  // namespace warpwatch
