#include "kernels/common/cost.h"

#include <bit>

#include "kernels/gemm/layout.h"

namespace warpwatch {
namespace {

constexpr double kSectorBytes = 32;
constexpr double kLineBytes = 128;

BlockCost small_block(const GemmShape& shape, double size, const SmallCosts& costs) {
  const double instructions =
      costs.thread + shape.k * size * (is_wide(shape) ? costs.wide_step : costs.narrow_step);
  return {.alone = costs.alone, .issue = instructions, .run_bytes = INFINITY};
}

BlockCost streaming_block(const GemmShape& shape, const GemmPlan& plan,
                          const LaidOut<StreamingLayout>& laid_out, int size,
                          const StreamingCosts& costs) {
  const auto& [layout, launch] = laid_out;
  const double rows = plan.down * plan.form.rows;
  const double round_trips = ceil_div(layout.slice_depth, plan.form.loads_in_flight(size)) +
                             ceil_div(shape.k, launch.threads());
  const double instructions = costs.thread + layout.slice_depth * (costs.step + plan.form.sums());
  return {.alone = costs.alone + costs.round_trip * round_trips + costs.latency * instructions,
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
                       const LaidOut<DirectLayout>& laid_out, int size, const DirectCosts& costs) {
  const auto& [layout, launch] = laid_out;
  const double rows = plan.form.rows;
  const double columns = plan.form.columns;
  const int steps = ceil_div(static_cast<int>(layout.part_depth), plan.slices);
  const int in_flight =
      std::min(static_cast<int>(std::bit_ceil<unsigned>(steps)), plan.form.loads_in_flight(size));
  const double round_trips = ceil_div(steps, in_flight);
  const double instructions =
      costs.thread + costs.output * rows * columns / plan.slices +
      costs.address * (rows + columns) +
      round_trips * in_flight *
          (costs.load * (rows + columns) + costs.product_byte * rows * columns * size);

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
  return {.alone = costs.alone + costs.round_trip * round_trips + costs.latency * instructions,
          .issue = instructions,
          .load_store = costs.l1_line * lines + costs.l1_store * stores,
          .l2_bytes = a_bytes + b_bytes + costs.l2_line * lines +
                      costs.l2_store * stores * (stored_together * size + kSectorBytes),
          .run_bytes = size * (shape.m >= shape.n ? a_run : plan.slices * in_flight)};
}

BlockCost tiled_block(const GemmShape& shape, const GemmPlan& plan,
                      const LaidOut<TiledLayout>& laid_out, int size, const TiledCosts& costs) {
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
  const double step = costs.product * ceil_div(form.rows, 16) * form.columns +
                      costs.conversion * (form.rows + form.columns) / size;
  const double multiplying = ceil_div(layout.part_depth, 4 * plan.slices) * step;
  const double stages = ceil_div(layout.part_depth, layout.depth);
  const double pieces =
      depth * size / kWidestAccess * (rows / layout.a.copiers + columns / layout.b.copiers);
  const double copying = costs.stage * stages + costs.piece * pieces;
  const double ends = costs.thread + costs.output * rows * columns / launch.threads();
  const double working = costs.product_latency * multiplying * ceil_div(launch.warps(), 4) +
                         costs.copy_latency * copying;
  const double waiting = costs.round_trip * std::ceil(stages / (plan.stages - 1));

  // A column that does not start on a line costs L2 another request.
  const auto overhang = [&](const StagedColumns& staged) {
    return staged.packed || staged.stride % 128 == 0 ? 0 : costs.overhang;
  };
  const double bytes = depth * (rows * size + overhang(layout.a)) +
                       columns * (depth * size + stages * overhang(layout.b));
  const double a_run = rows * (layout.a.packed ? layout.depth : 1);
  return {.alone = costs.alone + costs.end_latency * ends + bytes / stages / costs.fill_rate +
                   overlapped({working, waiting}),
          .issue = multiplying * warps_with_outputs + copying + ends,
          .l2_bytes = bytes + rows * columns * size,
          .run_bytes = size * (shape.m >= shape.n ? a_run : layout.depth)};
}

}  // namespace

double gemm_cost(const GemmShape& shape, const GemmPlan& plan, int size, const CardLimits& card,
                 const Costs& costs) {
  Launch launch{};
  BlockCost block{};
  double start = 0;
  if (plan.form.kernel == GemmKernel::kSmall) {
    launch = lay_out_small(shape, size).launch;
    block = small_block(shape, size, costs.small);
  } else if (plan.form.kernel == GemmKernel::kStreaming) {
    const auto laid_out = lay_out_streaming(shape, plan, size);
    launch = laid_out.launch;
    block = streaming_block(shape, plan, laid_out, size, costs.streaming);
  } else if (plan.form.kernel == GemmKernel::kDirect) {
    const auto laid_out = lay_out_direct(shape, plan, size);
    launch = laid_out.launch;
    block = direct_block(shape, plan, laid_out, size, costs.direct);
  } else {
    const auto laid_out = lay_out_tiled(shape, plan, size, true);
    launch = laid_out.launch;
    block = tiled_block(shape, plan, laid_out, size, costs.tiled);
    start = costs.tiled.start;  // It has the longest way to its first load, and from its last sum.
  }

  // Every block adds up its slices. The last block of a tile also adds up the parts.
  const SplitCosts& split = costs.split;
  const int sum_bytes = plan.form.sums() * size;
  const int at_once = added_at_once(sum_bytes);
  double adding = 0;
  for (int left = plan.slices; left > 1; left = ceil_div(left, at_once + 1))
    adding += split.round + split.sum_byte * sum_bytes;
  block.alone += adding;
  block.issue += split.issued * adding;
  double end = 0;
  if (const double parts = launch.grid.y; parts > 1) {
    const double tile_bytes = 1.0 * sum_bytes * launch.threads() / plan.slices;
    block.alone += split.arrival;
    block.l2_bytes += split.l2_traffic * tile_bytes;
    end = split.end + adding + split.round_trip * std::ceil(parts / plan.slices / at_once) +
          parts * tile_bytes / split.read_rate;
  }
  const double bytes = 1.0 * size * shape.batch *
                       static_cast<double>(shape.a_size() + shape.b_size() + shape.c_size());
  return start +
         launch_cycles(launch, plan.form.registers(size), block, bytes, card, costs.gemm_launch) +
         end;
}

}  // namespace warpwatch
