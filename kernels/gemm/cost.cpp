#include "kernels/common/cost.h"

#include <bit>

#include "kernels/gemm/layout.h"

namespace warpwatch {
namespace {

constexpr double kSectorBytes = 32;
constexpr double kLineBytes = 128;

BlockCost small_block(const GemmShape& shape, double size) {
  const bool wide = shape.m % kSmallTile == 0 && shape.k % kSmallTile == 0;
  const double instructions = 320 + shape.k * size * (wide ? 5.2 : 11);
  return {.alone = 4300, .issue = instructions, .run_bytes = INFINITY};
}

BlockCost streaming_block(const GemmShape& shape, const GemmPlan& plan,
                          const LaidOut<StreamingLayout>& laid_out, int size) {
  const auto& [layout, launch] = laid_out;
  const double rows = plan.down * plan.form.rows;
  const double round_trips = ceil_div(layout.slice_depth, plan.form.loads_in_flight(size)) +
                             ceil_div(shape.k, launch.threads());
  const double instructions = 250 + layout.slice_depth * (2.9 + plan.form.sums());
  return {.alone = 440 + 330 * round_trips + 2.2 * instructions,
          .issue = instructions,
          .l2_bytes = shape.k * ((rows + shape.n) * size + kSectorBytes),
          .run_bytes = size * rows * (layout.row_tiles == 1 ? shape.k : 1)};
}

// The lines that `count` runs of `length` values touch, if they start `stride` apart.
double lines_touched(double count, double length, double stride, double size) {
  return std::min(count * (1 + (length - 1) * size / kLineBytes),
                  1 + ((count - 1) * stride + length - 1) * size / kLineBytes);
}

BlockCost direct_block(const GemmShape& shape, const GemmPlan& plan,
                       const LaidOut<DirectLayout>& laid_out, int size) {
  const auto& [layout, launch] = laid_out;
  const double rows = plan.form.rows;
  const double columns = plan.form.columns;
  const int steps = ceil_div(static_cast<int>(layout.part_depth), plan.slices);
  const int in_flight =
      std::min(static_cast<int>(std::bit_ceil<unsigned>(steps)), plan.form.loads_in_flight(size));
  const double round_trips = ceil_div(steps, in_flight);
  const double instructions =
      50 + 5.1 * rows * columns / plan.slices + 27 * (rows + columns) +
      round_trips * in_flight * (2.7 * (rows + columns) + 0.17 * rows * columns * size);

  // How a warp's loads and stores scatter.
  const double row_step = layout.row_step.value();
  const double problem_threads = row_step * layout.column_step.value();
  const double slices = std::clamp(1.0 * kWarpSize / plan.down, 1.0, 1.0 * plan.slices);
  const double lanes = kWarpSize / slices;
  const double problems = 1 + (lanes - 1) / problem_threads;
  const auto a_size = static_cast<double>(shape.a_size());
  const double a_lines =
      std::min(problems * lines_touched(slices, std::min(lanes, row_step), shape.m, size),
               lines_touched(problems, a_size, a_size, size));
  const double b_lines = lines_touched(1 + (lanes - 1) / row_step, slices, shape.k, size);
  const double lines = 1.0 * launch.warps() * steps * (rows * a_lines + columns * b_lines);
  const double threads = plan.down * plan.across;
  double stored_together = lanes;
  if (columns > 1) stored_together = std::min(lanes, problem_threads);
  if (rows > 1) stored_together = std::min(lanes, row_step);
  const double stores = rows * columns * threads / stored_together;

  // What a block shares, it fetches once.
  const double a_bytes =
      std::max(1.0, threads / problem_threads) * layout.part_depth *
      (threads >= row_step ? shape.m * size : rows * (threads * size + kSectorBytes));
  const double b_bytes = std::max(1.0, threads / row_step) * columns *
                         (1.0 * layout.part_depth * size + kSectorBytes / 2);
  const double a_run = threads >= row_step ? 1.0 * shape.m * plan.slices : threads;
  return {.alone = 270 + 300 * round_trips + 6.6 * instructions,
          .issue = instructions,
          .load_store = 0.42 * lines + 1.6 * stores,
          .l2_bytes = a_bytes + b_bytes + 4.4 * lines +
                      0.37 * stores * (stored_together * size + kSectorBytes),
          .run_bytes = size * (shape.m >= shape.n ? a_run : plan.slices * in_flight)};
}

BlockCost tiled_block(const GemmShape& shape, const GemmPlan& plan,
                      const LaidOut<TiledLayout>& laid_out, int size) {
  const auto& [layout, launch] = laid_out;
  const GemmForm& form = plan.form;
  // Of the average tile.
  const double rows = 1.0 * shape.m / layout.row_tiles.value();
  const double columns = 1.0 * shape.n / layout.column_tiles.value();
  const double depth = 1.0 * shape.k / launch.grid.y;
  const double warps_with_outputs =
      1.0 * ceil_div(shape.m, form.rows) / (layout.row_tiles.value() * plan.down) *
      ceil_div(shape.n, form.columns) / (layout.column_tiles.value() * plan.across);

  // A step takes the tensor cores, and for floats a conversion of each operand.
  const double step =
      0.59 * ceil_div(form.rows, 16) * form.columns + 1.6 * (form.rows + form.columns) / size;
  const double multiplying = ceil_div(layout.part_depth, 4 * plan.slices) * step;
  const double stages = ceil_div(layout.part_depth, layout.depth);
  const double pieces =
      depth * size / kWidestAccess * (rows / layout.a.copiers + columns / layout.b.copiers);
  const double copying = 41 * stages + 9.9 * pieces;
  const double ends = 280 + 27 * rows * columns / launch.threads();
  const double working = 1.6 * multiplying * ceil_div(launch.warps(), 4) + 2.6 * copying;
  const double waiting = 890 * std::ceil(stages / (plan.stages - 1));

  // A column that does not start on a line costs L2 another request.
  const auto overhang = [](const StagedColumns& staged) {
    return staged.packed || staged.stride % 128 == 0 ? 0 : 99;
  };
  const double bytes = depth * (rows * size + overhang(layout.a)) +
                       columns * (depth * size + stages * overhang(layout.b));
  const double a_run = rows * (layout.a.packed ? layout.depth : 1);
  return {.alone = 580 + 2.2 * ends + bytes / stages / 41 + overlapped({working, waiting}),
          .issue = multiplying * warps_with_outputs + copying + ends,
          .l2_bytes = bytes + rows * columns * size,
          .run_bytes = size * (shape.m >= shape.n ? a_run : layout.depth)};
}

}  // namespace

double gemm_cost(const GemmShape& shape, const GemmPlan& plan, int size, const CardLimits& card) {
  Launch launch{};
  BlockCost block{};
  double start = 0;
  if (plan.form.kernel == GemmKernel::kSmall) {
    launch = lay_out_small(shape, size).launch;
    block = small_block(shape, size);
  } else if (plan.form.kernel == GemmKernel::kStreaming) {
    const auto laid_out = lay_out_streaming(shape, plan, size);
    launch = laid_out.launch;
    block = streaming_block(shape, plan, laid_out, size);
  } else if (plan.form.kernel == GemmKernel::kDirect) {
    const auto laid_out = lay_out_direct(shape, plan, size);
    launch = laid_out.launch;
    block = direct_block(shape, plan, laid_out, size);
  } else {
    const auto laid_out = lay_out_tiled(shape, plan, size, true);
    launch = laid_out.launch;
    block = tiled_block(shape, plan, laid_out, size);
    start = 1000;  // It has the longest way to its first load, and from its last sum.
  }

  // Every block adds up its slices. The last block of a tile also adds up the parts.
  const int sum_bytes = plan.form.sums() * size;
  const int at_once = added_at_once(sum_bytes);
  double adding = 0;
  for (int left = plan.slices; left > 1; left = ceil_div(left, at_once + 1))
    adding += 110 + 1.9 * sum_bytes;
  block.alone += adding;
  block.issue += 0.081 * adding;
  double end = 0;
  if (const double parts = launch.grid.y; parts > 1) {
    const double tile_bytes = 1.0 * sum_bytes * launch.threads() / plan.slices;
    block.alone += 1200;
    block.l2_bytes += 3.1 * tile_bytes;
    end = 1200 + adding + 550 * std::ceil(parts / plan.slices / at_once) + parts * tile_bytes / 74;
  }
  const double bytes = 1.0 * size * shape.batch *
                       static_cast<double>(shape.a_size() + shape.b_size() + shape.c_size());
  return start + launch_cycles(launch, plan.form.registers(size), block, bytes, card) + end;
}

}  // namespace warpwatch
