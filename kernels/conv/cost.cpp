#include "kernels/common/cost.h"

#include "kernels/conv/layout.h"

namespace warpwatch {
namespace {

BlockCost direct_block(const ConvShape& shape, const ConvPlan& plan,
                       const LaidOut<ConvLayout>& laid_out, const Occupancy& occupancy,
                       const ConvCosts& costs) {
  const auto& [layout, launch] = laid_out;
  const double size = shape.filter_size;
  const double sums = plan.form.sums();

  // A thread's instructions. It takes one column of the filters at a time. The block waits for its
  // longest slice, but a shorter one leaves the multiprocessor to others.
  const double columns = size * shape.channels / plan.slices;
  const double most_columns = size * ceil_div(shape.channels, plan.slices);
  const double pixel_loads = ceil_div((plan.form.lines - 1) * shape.stride + shape.filter_size, 4);
  const double weight_loads = column_weights(shape.filter_size, plan.form.filters) / 4.0;
  const double of_column = costs.product * size * sums + pixel_loads + weight_loads;
  const double packs = 1.0 * layout.packs / launch.threads();
  const double taps = shape.channels * size * size * plan.groups / launch.threads();
  const double of_pack = costs.pack_channel * shape.channels;
  const double of_tap = costs.tap_filter * plan.form.filters;
  const double ends = plan.slices > 1 ? costs.slices : 0;
  const double issue =
      (columns * of_column * (1 + costs.sum_loss * sums) + packs * of_pack + taps * of_tap + ends) *
          (1 + costs.pack_loss * packs) +
      costs.store * launch.warps() * sums / plan.slices;
  const double conflict = plan.across % 8 != 0 && plan.down > 1 ? costs.l1_conflict : 0;

  // Rows that start or end within a sector cost more, and most if another block has the rest.
  const double pixels = 4.0 * layout.packs * shape.channels;
  const double ragged_rows =
      shape.out_width() % 8 == 0 && plan.across % 8 == 0 ? 0 : sums * plan.down * plan.groups;
  const double used = 1.0 * shape.out_height() * shape.filters / layout.tiles_down.value() /
                      layout.filter_tiles.value();
  const double cut_rows = layout.tiles_across.value() > 1 ? std::min(ragged_rows, used) : 0;
  return {
      .alone =
          (plan.form.is_small() ? costs.small_form : 0) +
          costs.sum_latency * most_columns * of_column +
          costs.staging_latency * (std::ceil(packs) * of_pack + std::ceil(taps) * of_tap + ends),
      .issue = issue,
      .load_store = launch.warps() * columns *
                    ((costs.l1_window + conflict) * pixel_loads + costs.l1_weights * weight_loads),
      .l2_bytes =
          pixels * (4 + costs.l2_row / layout.width.value()) + costs.l2_overhang * ragged_rows,
      .memory_loss = costs.cut_row_loss * cut_rows,
      .memory_wait = costs.narrow_wait / plan.across,
      .apart = costs.exposed * occupancy.warps * issue};
}

}  // namespace

double conv_cost(const ConvShape& shape, const ConvPlan& plan, const CardLimits& card,
                 const Costs& costs) {
  const auto laid_out = lay_out(shape, plan);
  const Occupancy occupancy = occupancy_of(laid_out.launch, plan.form.registers(), card);
  const BlockCost block = direct_block(shape, plan, laid_out, occupancy, costs.conv);
  const double values =
      1.0 * shape.batch * shape.channels * static_cast<double>(laid_out.layout.in_plane) +
      static_cast<double>(shape.output_size());
  return launch_cycles(occupancy, block, values * sizeof(float) / card.multiprocessors,
                       costs.conv_launch);
}

}  // namespace warpwatch
