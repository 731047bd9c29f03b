#include "tuning/timing.h"

#include <algorithm>
#include <ranges>

#include "harness/clocks/device_clock.h"
#include "support/median.h"

namespace warpwatch::tuning {
namespace {

// The clock takes this off, but a call pays it. It matters only to the size of a ratio.
constexpr double kEmptyKernelSeconds = 0.86e-6;
constexpr size_t kOneCostlyPlanIn = 16;

struct Heat {
  size_t plans;
  int samples;
};
constexpr auto kHeats = std::to_array<Heat>({{24, 3}, {4, 9}});

}  // namespace

Times race(const Plans& plans, const Costs& costs, double within,
           const std::function<double(size_t)>& sample) {
  const size_t choice = plans.choice(costs);
  const double most = within * plans.cost(choice, costs);
  Times times;
  for (size_t plan = 0; plan < plans.count(); ++plan) {
    if (plan % kOneCostlyPlanIn == 0 || plans.cost(plan, costs) <= most) times[plan] = sample(plan);
  }
  const auto timed = std::views::keys(times);
  std::vector<size_t> leaders(timed.begin(), timed.end());
  for (const auto& [count, samples] : kHeats) {
    std::ranges::sort(leaders, {},
                      [&](size_t plan) { return std::pair(plan != choice, times[plan]); });
    leaders.resize(std::min(leaders.size(), count + 1));
    for (const size_t plan : leaders) {
      // Without the earlier samples, whose luck brought it here.
      std::vector<double> fresh(samples);
      std::ranges::generate(fresh, [&] { return sample(plan); });
      times[plan] = median(fresh);
    }
  }
  return times;
}

Times time_plans(const Plans& plans, const Costs& costs, double within, Gpu& gpu) {
  const auto enqueue = plans.prepare(gpu);
  DeviceClock& clock = gpu.clock(Flush::kRead);
  clock.calibrate_again();
  return race(plans, costs, within, [&](size_t plan) {
    clock.start_job();
    return std::max(clock.sample([&] { enqueue(plan); }).seconds, 0.0) + kEmptyKernelSeconds;
  });
}

}  // namespace warpwatch::tuning
