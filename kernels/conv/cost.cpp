#include "kernels/common/cost.h"

#include "kernels/conv/layout.h"

namespace warpwatch {
namespace {

BlockCost direct_block(const ConvShape& shape, const ConvPlan& plan,
                       const LaidOut<ConvLayout>& laid_out, const ConvCosts& costs) {
  const auto& [layout, launch] = laid_out;
  const double size = shape.filter_size;
  const double sums = plan.form.sums();

  // A thread's instructions. It takes one column of the filters at a time.
  const double columns = size * ceil_div(shape.channels, plan.slices);
  const double pixel_loads = ceil_div((plan.form.lines - 1) * shape.stride + shape.filter_size, 4);
  const double weight_loads = column_weights(shape.filter_size, plan.form.filters) / 4.0;
  const double summing = columns * (costs.product * size * sums + pixel_loads + weight_loads);
  const double turns = ceil_div(shape.channels, plan.channels);
  const double packs = 1.0 * layout.packs / launch.threads();
  const double taps = shape.channels * size * size * plan.groups / launch.threads();
  const double of_pack = costs.pack_turn * turns + costs.pack_channel * shape.channels;
  const double of_tap = costs.tap + costs.tap_filter * plan.form.filters;
  const double ends =
      costs.thread + costs.output * sums / plan.slices + (plan.slices > 1 ? costs.slices : 0);

  // Rows that start or end within a sector cost L2 more, and more so the shorter they are.
  const double pixels = 4.0 * layout.packs * shape.channels;
  const double outputs = sums * plan.across * plan.down * plan.groups;
  const double overhang = shape.out_width() % 8 == 0 && plan.across % 8 == 0 ? 0 : costs.overhang;
  return {.alone = costs.turn * turns + costs.sum_latency * summing +
                   costs.staging_latency *
                       (std::ceil(packs) * of_pack + std::ceil(taps) * of_tap + ends),
          .issue = summing + packs * of_pack + taps * of_tap + ends,
          .load_store = launch.warps() * columns * (4 * pixel_loads + weight_loads) +
                        costs.l1_pixel * pixels / kWarpSize,
          .l2_bytes = pixels * (4 + costs.l2_row / layout.width.value()) +
                      costs.l2_output * outputs * (4 + overhang / plan.across),
          .run_bytes = INFINITY};
}

}  // namespace

double conv_cost(const ConvShape& shape, const ConvPlan& plan, const CardLimits& card,
                 const Costs& costs) {
  const auto laid_out = lay_out(shape, plan);
  const BlockCost block = direct_block(shape, plan, laid_out, costs.conv);
  const double values =
      1.0 * shape.batch * shape.channels * static_cast<double>(laid_out.layout.in_plane) +
      static_cast<double>(shape.output_size());
  return launch_cycles(laid_out.launch, plan.form.registers(), block, values * sizeof(float), card,
                       costs.conv_launch);
}

}  // namespace warpwatch
