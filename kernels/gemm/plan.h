// The ways to run a product, and the choice among them. Nothing here needs a card.
#pragma once

#include <array>
#include <vector>

#include "kernels/common/launch.h"
#include "kernels/costs/costs.h"
#include "kernels/gemm/gemm.h"

namespace warpwatch {

enum class GemmKernel { kSmall, kDirect, kTiled, kStreaming };

// A kernel as it is compiled.
struct GemmForm {
  GemmKernel kernel;
  int rows, columns;  // The outputs of a thread, or in the tiled kernel of a warp.

  bool operator==(const GemmForm&) const = default;

  // These are of a thread, for values of `size` bytes.
  [[nodiscard]] constexpr int sums() const {
    return rows * columns / (kernel == GemmKernel::kTiled ? kWarpSize : 1);
  }

  // The steps along k whose loads it starts at once.
  [[nodiscard]] constexpr int loads_in_flight(int size) const {
    if (kernel == GemmKernel::kStreaming) return rows * size == sizeof(float) ? 16 : 8;
    return rows + columns <= (size == sizeof(float) ? 4 : 3) ? 8 : 4;
  }

  // The fewest with which it compiles well.
  [[nodiscard]] constexpr int registers(int size) const {
    if (kernel == GemmKernel::kSmall || kernel == GemmKernel::kStreaming) return 64;
    if (kernel == GemmKernel::kDirect)
      return (sums() + 4 * (rows + columns)) * size <= 208 ? 64 : 128;
    if (sums() <= 4 && columns == 8) return 64;
    if (sums() <= 16) return 80;
    return sums() <= 40 ? 128 : 255;
  }
};

constexpr auto kGemmForms = [] {
  using enum GemmKernel;
  return std::to_array<GemmForm>(
      {{kSmall, 4, 4},     {kDirect, 1, 1},    {kDirect, 1, 2},    {kDirect, 2, 1},
       {kDirect, 2, 2},    {kDirect, 2, 4},    {kDirect, 4, 1},    {kDirect, 4, 2},
       {kDirect, 4, 4},    {kTiled, 8, 8},     {kTiled, 8, 16},    {kTiled, 16, 8},
       {kTiled, 16, 16},   {kTiled, 16, 24},   {kTiled, 32, 8},    {kTiled, 32, 16},
       {kTiled, 32, 24},   {kTiled, 32, 32},   {kTiled, 80, 16},   {kTiled, 80, 32},
       {kStreaming, 1, 1}, {kStreaming, 1, 2}, {kStreaming, 2, 1}, {kStreaming, 2, 2}});
}();

struct GemmPlan {
  GemmForm form;
  // Tiled: a block's warps along m and along n. Otherwise a slice has `across` runs of `down`
  // threads.
  int down = 1, across = 1;
  int slices = 1, parts = 1;  // Of k: within a block, and between blocks.
  int depth = 0, stages = 0;  // Of the tiled kernel's ring.

  bool operator==(const GemmPlan&) const = default;
};

// Every plan that is right for this shape on this card, and worth weighing. `size` is a value's.
std::vector<GemmPlan> gemm_plans(const GemmShape& shape, int size, const CardLimits& card);

// The cycles that it is expected to take.
double gemm_cost(const GemmShape& shape, const GemmPlan& plan, int size, const CardLimits& card,
                 const Costs& costs);

// The cheapest of those, or one that is nearly so. Empty if there is none.
std::optional<GemmPlan> choose_gemm_plan(const GemmShape& shape, int size, const CardLimits& card,
                                         const Costs& costs);

template <class T>
cudaError_t launch_gemm_plan(const GemmView<T>& gemm, const GemmPlan& plan, cudaStream_t stream,
                             void* workspace);

}  // namespace warpwatch
