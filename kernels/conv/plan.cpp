#include "kernels/conv/plan.h"

#include "kernels/conv/layout.h"

namespace warpwatch {

namespace {

void add_plans(const ConvShape& shape, const ConvForm& form, const CardLimits& card,
               std::vector<ConvPlan>& plans) {
  constexpr int kMostThreads = 256;
  constexpr int kChannelsInATurn = 8;
  const int channels =
      form.is_small() ? even_shares(shape.channels, {kChannelsInATurn})[0] : shape.channels;
  const auto all_groups = even_shares(ceil_div(shape.filters, form.filters), {1, 2, 3, 4, 8});
  const auto all_slices = even_shares(form.is_small() ? channels : 1, {1, 2, 4, 8});
  const int strips = ceil_div(shape.out_height(), form.lines);
  // Wider tiles would be flatter, and stage more rows twice.
  const int widest = shape.out_width() <= 2 * kWarpSize ? 2 * kWarpSize : kWarpSize;
  for (const int across : even_shares(shape.out_width(), {16, 32, widest})) {
    for (const int down :
         even_shares(strips, {32 / across, 64 / across, 128 / across, 256 / across})) {
      for (const int groups : all_groups) {
        for (const int slices : all_slices) {
          const ConvPlan plan{form, across, down, slices, groups, channels};
          const Launch launch = lay_out(shape, plan).launch;
          if (launch.threads() <= kMostThreads && launch.fits(card, form.registers()))
            plans.push_back(plan);
        }
      }
    }
  }
}

}  // namespace

std::vector<ConvPlan> conv_plans(const ConvShape& shape, const CardLimits& card) {
  constexpr int kMostChannelsAtOnce = 256;  // More never fit, and their bytes could overflow.
  std::vector<ConvPlan> plans;
  for (const ConvForm& form : kConvForms) {
    const int64_t padded = ceil_div<int64_t>(shape.filters, form.filters) * form.filters;
    if (2 * padded <= 3 * int64_t{shape.filters} &&
        (form.is_small() || shape.channels <= kMostChannelsAtOnce))
      add_plans(shape, form, card, plans);
  }
  return plans;
}

}  // namespace warpwatch
