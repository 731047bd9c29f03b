#include "kernels/gemm/layout.h"

namespace warpwatch {
namespace {

constexpr int kTensorCoreDepth = 4;

struct Columns {
  int length, count, stride;  // In values.
  // A warp reads so many values of each of several columns at once. They lie in different banks if
  // the pitch is an odd multiple of that, and collide most near a multiple of four times that.
  int read_at_once;
  int read_past_end;
};

StagedColumns stage(const Columns& columns, int size, int threads, bool aligned) {
  const auto [length, count, stride, read_at_once, read_past_end] = columns;
  const int width = kWidestAccess / size;
  const bool collides = stride < 32 ? stride % 8 == 0 : (stride + 2) % (4 * read_at_once) <= 4;
  const bool packed = length >= stride && !collides;
  const int reach = std::min(length, stride) + width - 1;
  // With the stride's remainder, each column starts as far into a piece as it does in its operand.
  const int padded =
      round_up(reach + read_at_once, 2 * read_at_once) - read_at_once + stride % width;
  const int pitch = packed ? stride : padded;
  const int of_column = aligned && stride % width == 0 ? reach / width : ceil_div(reach, width);
  const int pieces = packed ? threads : of_column;
  // A copier's offsets have 32 bits, and it looks four steps past the last column.
  const auto in_reach = static_cast<int>((UINT32_MAX / size / stride - int64_t{count}) / 4);
  const int at_once = packed ? 1 : std::clamp(in_reach, 0, std::min(threads / pieces, count));
  const auto bytes = [&](int64_t values) { return static_cast<unsigned>(values) * size; };
  const auto step = [&](int apart) {
    return bytes(packed ? int64_t{threads} * width : int64_t{at_once} * apart);
  };
  return {.stride = bytes(stride),
          .pitch = bytes(pitch),
          .bytes = bytes(round_up(pitch * count + width + read_past_end, width)),
          .pieces = Divisor(pieces),
          .copiers = pieces * at_once,
          .global_step = step(stride),
          .shared_step = step(pitch),
          .packed = packed};
}

}  // namespace

LaidOut<int> lay_out_small(const GemmShape& shape, int size) {
  constexpr int kThreads = 64;
  constexpr int kSharedBytes = 40 << 10;
  const int bytes = static_cast<int>(size * (shape.a_size() + shape.b_size()));
  const int tiles = ceil_div(shape.m, kSmallTile) * ceil_div(shape.n, kSmallTile);
  const int problems = std::min(kThreads / tiles, kSharedBytes / bytes);
  return {problems,
          {dimensions(ceil_div(shape.batch, problems)), dimensions(kThreads), problems * bytes}};
}

LaidOut<StreamingLayout> lay_out_streaming(const GemmShape& shape, const GemmPlan& plan, int size) {
  const int tile_rows = plan.down * plan.form.rows;
  const StreamingLayout layout{ceil_div<unsigned>(shape.m, tile_rows),
                               ceil_div(shape.k, plan.slices)};
  return {layout,
          {dimensions(int64_t{layout.row_tiles} * shape.batch), dimensions(plan.down, plan.slices),
           size * shape.n * plan.slices * std::max(layout.slice_depth, tile_rows)}};
}

LaidOut<DirectLayout> lay_out_direct(const GemmShape& shape, const GemmPlan& plan, int size) {
  const int row_step = ceil_div(shape.m, plan.form.rows);
  const int column_step = ceil_div(shape.n, plan.form.columns);
  const int part_depth = round_up(ceil_div(shape.k, plan.parts), plan.slices);
  const int slice_threads = plan.down * plan.across;
  const int64_t blocks = ceil_div(int64_t{row_step} * column_step * shape.batch, slice_threads);
  return {{Divisor(row_step), Divisor(column_step), static_cast<unsigned>(part_depth)},
          {dimensions(blocks, ceil_div(shape.k, part_depth)),
           dimensions(plan.down, plan.slices, plan.across),
           size * plan.form.sums() * slice_threads * (plan.slices - 1)}};
}

LaidOut<TiledLayout> lay_out_tiled(const GemmShape& shape, const GemmPlan& plan, int size,
                                   bool aligned) {
  const int width = kWidestAccess / size;
  const int height = plan.form.rows * plan.down;
  const int breadth = plan.form.columns * plan.across;
  const int rows = std::min(shape.m, height);
  const int columns = std::min(shape.n, breadth);
  const int row_tiles = ceil_div(shape.m, rows);
  const int column_tiles = ceil_div(shape.n, columns);
  const int part_depth =
      round_up(ceil_div(shape.k, plan.parts), kTensorCoreDepth * (plan.parts > 1 ? width : 1));
  const int depth = std::min(plan.depth, part_depth);
  const dim3 block = dimensions(kWarpSize * plan.down * plan.across, plan.slices);
  const auto threads = static_cast<int>(block.x * block.y);
  const TiledLayout layout{
      .column_tiles = Divisor(column_tiles),
      .row_tiles = Divisor(row_tiles),
      .warps_down = Divisor(plan.down),
      .rows = Divisor(rows),
      .last_rows = Divisor(shape.m - (row_tiles - 1) * rows),
      .columns = columns,
      .part_depth = part_depth,
      .depth = depth,
      .stages = plan.stages,
      .a = stage({rows, depth, shape.m, 2 * width, plan.form.rows}, size, threads, aligned),
      .b = stage({depth, columns, shape.k, kTensorCoreDepth, 0}, size, threads, aligned),
      .c_pitch = height + width};
  const int ring_bytes = std::min(plan.stages, ceil_div(part_depth, depth)) *
                         static_cast<int>(layout.a.bytes + layout.b.bytes);
  const int sums_bytes = size * breadth * std::max(layout.c_pitch, height * (plan.slices - 1));
  return {
      layout,
      {dimensions(int64_t{row_tiles} * column_tiles * shape.batch, ceil_div(shape.k, part_depth)),
       block, std::max(ring_bytes, sums_bytes)}};
}

double workspace_bytes(const GemmPlan& plan, const Launch& launch, int size) {
  if (launch.grid.y == 1) return 0;
  const int sums = plan.form.rows * plan.form.columns * plan.down * plan.across;
  return kArrivalsBytes + launch.blocks() * sums * size;
}

}  // namespace warpwatch
