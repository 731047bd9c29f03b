#include "kernels/common/cost.h"

#include <bit>

#include "kernels/gemm/layout.h"

namespace warpwatch {
namespace {

constexpr double kSectorBytes = 32;
constexpr double kLineBytes = 128;

double values_of_problem(const GemmShape& shape) {
  return static_cast<double>(shape.a_size() + shape.b_size() + shape.c_size());
}

double shortness(double run_bytes) { return 1 / std::sqrt(run_bytes + kSectorBytes); }

double form_factor(const GemmForm& form, const FormFactors& factors) {
  return std::bit_cast<std::array<double, kGemmForms.size()>>(factors).at(
      std::ranges::find(kGemmForms, form) - kGemmForms.begin());
}

BlockCost small_block(const GemmShape& shape, double size, const SmallCosts& costs) {
  const double instructions =
      costs.thread + shape.k * size * (is_wide(shape) ? costs.wide_step : costs.narrow_step);
  return {.alone = costs.alone, .issue = instructions};
}

BlockCost streaming_block(const GemmShape& shape, const GemmPlan& plan,
                          const LaidOut<StreamingLayout>& laid_out, int size, const Costs& all) {
  const StreamingCosts& costs = all.streaming;
  const auto& [layout, launch] = laid_out;
  const double rows = plan.down * plan.form.rows;
  const double round_trips = ceil_div(layout.slice_depth, plan.form.loads_in_flight(size)) +
                             ceil_div(shape.k, launch.threads());
  const double instructions = costs.thread + layout.slice_depth * (costs.step + plan.form.sums());
  return {.alone = costs.round_trip * round_trips,
          .issue = instructions,
          .l2_bytes = shape.k * ((rows + shape.n) * size + kSectorBytes),
          .memory_loss =
              all.direct.run_loss * shortness(size * rows * (layout.row_tiles == 1 ? shape.k : 1))};
}

// The lines or sectors that `count` runs of `length` values touch, if they start `stride` apart.
// A value is `share` of one.
double touched(double count, double length, double stride, double share) {
  return std::min(count * (1 + (length - 1) * share),
                  1 + ((count - 1) * stride + length - 1) * share);
}

BlockCost direct_block(const GemmShape& shape, const GemmPlan& plan,
                       const LaidOut<DirectLayout>& laid_out, const Occupancy& occupancy, int size,
                       const DirectCosts& costs) {
  const auto& [layout, launch] = laid_out;
  const double rows = plan.form.rows;
  const double columns = plan.form.columns;
  const int steps = ceil_div(static_cast<int>(layout.part_depth), plan.slices);
  const int in_flight =
      std::min(static_cast<int>(std::bit_ceil<unsigned>(steps)), plan.form.loads_in_flight(size));
  const double round_trips = ceil_div(steps, in_flight);
  const double instructions =
      costs.thread + costs.address * (rows + columns) +
      round_trips * in_flight *
          (costs.load * (rows + columns) + costs.product_byte * rows * columns * size);

  // How a warp's loads scatter.
  const double row_step = layout.row_step.value();
  const double problem_threads = row_step * layout.column_step.value();
  const double slices = std::clamp(1.0 * kWarpSize / plan.down, 1.0, 1.0 * plan.slices);
  const double lanes = kWarpSize / slices;
  const double problems = 1 + (lanes - 1) / problem_threads;
  const auto a_size = static_cast<double>(shape.a_size());
  const double column_lanes = std::min(lanes, row_step);
  const double of_line = size / kLineBytes;
  const double a_lines = std::min(problems * touched(slices, column_lanes, shape.m, of_line),
                                  touched(problems, a_size, a_size, of_line));
  const double b_lines = touched(1 + (lanes - 1) / row_step, slices, shape.k, of_line);
  const double lines = 1.0 * launch.warps() * steps * (rows * a_lines + columns * b_lines);
  const double threads = plan.down * plan.across;

  // Where columns are short, a warp's stores fill only a part of each sector.
  const double of_sector = size / kSectorBytes;
  const double sectors = touched(lanes / column_lanes, column_lanes, shape.m, of_sector);
  const double unfilled = std::max(0.0, sectors / (lanes * of_sector) - 1);
  const double stores = threads / lanes * std::min(plan.form.rows, shape.m) * columns;

  // What a block shares, it fetches once.
  const double a_bytes =
      std::max(1.0, threads / problem_threads) * layout.part_depth *
      (threads >= row_step ? shape.m * size : rows * (threads * size + kSectorBytes));
  const double b_bytes = std::max(1.0, threads / row_step) * columns *
                         (1.0 * layout.part_depth * size + kSectorBytes / 2);
  const double a_run = threads >= row_step ? 1.0 * shape.m * plan.slices : threads;
  const double run = shape.m >= shape.n ? a_run : plan.slices * in_flight;
  // Of the traffic.
  const double b_share = 1.0 * shape.k * shape.n / values_of_problem(shape);
  const double c_share = 1.0 * shape.m * shape.n / values_of_problem(shape);
  return {.alone = (costs.round_trip + costs.line_latency * a_lines) * round_trips +
                   costs.latency * instructions,
          .issue = instructions,
          .load_store = costs.l1_line * lines,
          .l2_bytes = a_bytes + b_bytes,
          .memory_loss =
              costs.run_loss * shortness(size * run) +
              (costs.output_loss * rows + costs.unfilled_loss * unfilled) * c_share * columns +
              costs.column_loss * b_share * columns + (launch.grid.y > 1 ? costs.part_loss : 0),
          .factor = 1 + costs.l1_loss * occupancy.at_once * lines / round_trips,
          .apart = costs.stored_sector * occupancy.at_once * stores * sectors};
}

BlockCost tiled_block(const GemmShape& shape, const GemmPlan& plan,
                      const LaidOut<TiledLayout>& laid_out, double shared_share, int size,
                      const TiledCosts& costs) {
  const auto& [layout, launch] = laid_out;
  const GemmForm& form = plan.form;
  // Of the average tile.
  const double rows = 1.0 * shape.m / layout.row_tiles.value();
  const double columns = 1.0 * shape.n / layout.column_tiles.value();
  const double depth = 1.0 * shape.k / launch.grid.y;
  const double warps_with_outputs =
      1.0 * ceil_div(shape.m, form.rows) / (layout.row_tiles.value() * plan.down) *
      ceil_div(shape.n, form.columns) / (layout.column_tiles.value() * plan.across);

  // Of a warp.
  const double steps = ceil_div(layout.part_depth, 4 * plan.slices);
  const double products = steps * ceil_div(form.rows, 16) * form.columns;
  const double operands = steps * (form.rows + form.columns);
  const double stages = ceil_div(layout.part_depth, layout.depth);
  const double copying = costs.stage * stages;
  const double ends = costs.thread + costs.output * rows * columns / launch.threads();
  const double working =
      costs.product_latency * products * ceil_div(launch.warps(), 4) + costs.copy_latency * copying;
  const double waiting = costs.round_trip * std::ceil(stages / (plan.stages - 1));

  // A column that does not start on a line costs L2 another request.
  const auto overhang = [&](const StagedColumns& staged) {
    return staged.packed || staged.stride % 128 == 0 ? 0 : costs.overhang;
  };
  const double bytes = depth * (rows * size + overhang(layout.a)) +
                       columns * (depth * size + stages * overhang(layout.b));
  const double a_run = rows * (layout.a.packed ? layout.depth : 1);
  const double run = shape.m >= shape.n ? a_run : layout.depth;
  return {.alone = costs.end_latency * ends + costs.chain_latency * products +
                   overlapped({working, waiting}),
          .issue = costs.product * products * warps_with_outputs + copying + ends,
          .load_store = costs.l1_byte * launch.warps() * operands * 4 * size,
          .l2_bytes = bytes + rows * columns * size,
          .memory_loss = costs.run_loss * shortness(size * run) +
                         costs.full_loss * shared_share * shared_share,
          .memory_wait = plan.stages == 2 ? costs.two_stages : 0,
          .apart = costs.full_start * shared_share +
                   (size == sizeof(float) ? costs.conversion * operands : 0)};
}

// Every block adds up its slices. The last block of a tile also adds up the parts.
void add_splits(BlockCost& block, const GemmPlan& plan, const Launch& launch, int size,
                const SplitCosts& costs) {
  const int sum_bytes = plan.form.sums() * size;
  const int at_once = added_at_once(sum_bytes);
  double adding = 0;
  for (int left = plan.slices; left > 1; left = ceil_div(left, at_once + 1))
    adding += costs.round + costs.sum_byte * sum_bytes;
  block.alone += adding;
  block.issue += costs.issued * adding;
  if (const double parts = launch.grid.y; parts > 1) {
    const double tile_bytes = 1.0 * sum_bytes * launch.threads() / plan.slices;
    block.load_store += costs.arrival;
    block.apart += costs.end + adding +
                   costs.round_trip * std::ceil(parts / plan.slices / at_once) +
                   parts * tile_bytes / costs.read_rate;
  }
}

}  // namespace

double gemm_cost(const GemmShape& shape, const GemmPlan& plan, int size, const CardLimits& card,
                 const Costs& costs) {
  Launch launch{};
  Occupancy occupancy{};
  BlockCost block{};
  const auto occupy = [&](const Launch& laid_out) {
    launch = laid_out;
    occupancy = occupancy_of(launch, plan.form.registers(size), card);
  };
  if (plan.form.kernel == GemmKernel::kSmall) {
    occupy(lay_out_small(shape, size).launch);
    block = small_block(shape, size, costs.small);
  } else if (plan.form.kernel == GemmKernel::kStreaming) {
    const auto laid_out = lay_out_streaming(shape, plan, size);
    occupy(laid_out.launch);
    block = streaming_block(shape, plan, laid_out, size, costs);
  } else if (plan.form.kernel == GemmKernel::kDirect) {
    const auto laid_out = lay_out_direct(shape, plan, size);
    occupy(laid_out.launch);
    block = direct_block(shape, plan, laid_out, occupancy, size, costs.direct);
  } else {
    const auto laid_out = lay_out_tiled(shape, plan, size, true);
    occupy(laid_out.launch);
    const double shared_share = occupancy.at_once * launch.shared_bytes / card.shared_bytes;
    block = tiled_block(shape, plan, laid_out, shared_share, size, costs.tiled);
  }

  add_splits(block, plan, launch, size, costs.split);
  const bool is_tiled = plan.form.kernel == GemmKernel::kTiled;
  if (!is_tiled) block.first_wait = costs.direct.first_miss + costs.direct.first_wave * block.alone;
  const double bytes = 1.0 * size * shape.batch * values_of_problem(shape);
  block.factor *=
      form_factor(plan.form, size == sizeof(float) ? costs.float_forms : costs.double_forms);
  return launch_cycles(occupancy, block, bytes / card.multiprocessors,
                       is_tiled ? costs.tiled_launch : costs.direct_launch);
}

}  // namespace warpwatch
