#include "kernels/common/cost.h"

#include "kernels/conv/layout.h"

namespace warpwatch {

double conv_cost(const ConvShape& shape, const ConvPlan& plan, const CardLimits& card) {
  const auto [layout, launch] = lay_out(shape, plan);
  const double size = shape.filter_size;
  const double sums = plan.form.sums();

  // A thread's instructions. It takes one column of the filters at a time.
  const double columns = size * ceil_div(shape.channels, plan.slices);
  const double pixel_loads = ceil_div((plan.form.lines - 1) * shape.stride + shape.filter_size, 4);
  const double weight_loads = column_weights(shape.filter_size, plan.form.filters) / 4.0;
  const double summing = columns * (0.73 * size * sums + pixel_loads + weight_loads);
  const double turns = ceil_div(shape.channels, plan.channels);
  const double packs = 1.0 * layout.packs / launch.threads();
  const double taps = shape.channels * size * size * plan.groups / launch.threads();
  const double of_pack = 30 * turns + 21 * shape.channels;
  const double of_tap = 23 + 4.3 * plan.form.filters;
  const double ends = 150 + 2.5 * sums / plan.slices + (plan.slices > 1 ? 110 : 0);

  // Rows that start or end within a sector cost L2 more, and more so the shorter they are.
  const double pixels = 4.0 * layout.packs * shape.channels;
  const double outputs = sums * plan.across * plan.down * plan.groups;
  const double overhang = shape.out_width() % 8 == 0 && plan.across % 8 == 0 ? 0 : 48;
  const BlockCost block{
      .alone = 710 * turns + 1.3 * summing +
               2.1 * (std::ceil(packs) * of_pack + std::ceil(taps) * of_tap + ends),
      .issue = summing + packs * of_pack + taps * of_tap + ends,
      .load_store =
          launch.warps() * columns * (4 * pixel_loads + weight_loads) + 4.6 * pixels / kWarpSize,
      .l2_bytes =
          pixels * (4 + 50.0 / layout.width.value()) + 2.2 * outputs * (4 + overhang / plan.across),
      .run_bytes = INFINITY};
  const double values = 1.0 * shape.batch * shape.channels * static_cast<double>(layout.in_plane) +
                        static_cast<double>(shape.output_size());
  return launch_cycles(launch, plan.form.registers(), block, values * sizeof(float), card);
}

}  // namespace warpwatch
