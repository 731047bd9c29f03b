// The ways to run a convolution, and the choice among them. Nothing here needs a card.
#pragma once

#include <array>
#include <vector>

#include "kernels/common/launch.h"
#include "kernels/conv/conv.h"
#include "kernels/costs/costs.h"

namespace warpwatch {

// The kernel as it is compiled, for each filter size and stride.
struct ConvForm {
  int lines, filters;  // The outputs of a thread.

  bool operator==(const ConvForm&) const = default;

  [[nodiscard]] constexpr int sums() const { return lines * filters; }
  [[nodiscard]] constexpr int registers() const { return sums() <= 20 ? 64 : 80; }
  // Only small forms can slice the channels, or stage them in turns. The others need the registers.
  [[nodiscard]] constexpr bool is_small() const { return sums() <= 16; }
};

constexpr auto kConvForms =
    std::to_array<ConvForm>({{4, 1}, {4, 2}, {4, 4}, {4, 5}, {8, 2}, {8, 4}, {8, 5}});

struct ConvPlan {
  ConvForm form;
  int across, down;  // The threads that share a tile's pixels.
  int slices;        // Of the channels.
  int groups;        // Of filters, which share the staged pixels.
  int channels;      // That are staged at a time.

  bool operator==(const ConvPlan&) const = default;
};

// Every plan that is right for this shape on this card, and worth weighing.
std::vector<ConvPlan> conv_plans(const ConvShape& shape, const CardLimits& card);

// The cycles that it is expected to take.
double conv_cost(const ConvShape& shape, const ConvPlan& plan, const CardLimits& card,
                 const Costs& costs);

inline std::optional<ConvPlan> choose_conv_plan(const ConvShape& shape, const CardLimits& card,
                                                const Costs& costs) {
  return cheapest(conv_plans(shape, card),
                  [&](const ConvPlan& plan) { return conv_cost(shape, plan, card, costs); });
}

cudaError_t launch_conv_plan(const ConvView& conv, const ConvPlan& plan, cudaStream_t stream);

}  // namespace warpwatch
