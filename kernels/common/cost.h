// The time of a launch, from what each of its blocks asks of the card. Times are in cycles.
#pragma once

#include <cmath>
#include <initializer_list>

#include "kernels/common/launch.h"
#include "kernels/costs/costs.h"

namespace warpwatch {

struct BlockCost {
  double alone;       // Its time on an idle card.
  double issue;       // The time for which each of its warps occupies a scheduler.
  double load_store;  // The time for which it occupies L1 and shared memory.
  double l2_bytes;
  double run_bytes;  // That it reads from one place at a time.
};

// Limits that work at the same time: the largest counts most, but near ones get in its way.
inline double overlapped(std::initializer_list<double> limits) {
  double squares = 0;
  for (const double limit : limits) squares += limit * limit;
  return std::sqrt(squares);
}

inline double launch_cycles(const Launch& launch, int registers, const BlockCost& block,
                            double memory_bytes, const CardLimits& card, const LaunchCosts& costs) {
  constexpr int kSchedulers = 4;
  constexpr int kReservedBytes = 1024;

  const double blocks_each = std::ceil(launch.blocks() / card.multiprocessors);
  const int room =
      std::min(most_warps(registers) / launch.warps(),
               (card.shared_bytes + kReservedBytes) / (launch.shared_bytes + kReservedBytes));
  const double at_once = std::min<double>(blocks_each, room);
  const double waves = blocks_each / at_once;
  const double wave_issue = std::ceil(at_once * launch.warps() / kSchedulers) * block.issue;
  const double short_runs = 1 + costs.short_run / std::sqrt(block.run_bytes + costs.least_run);
  // A block that waits at a barrier leaves a gap, unless others fill it.
  const double gaps = 1 + costs.barrier_gap / at_once;
  // While the first wave loads, and the last one ends, little overlaps.
  return costs.start + costs.first_wave * wave_issue +
         overlapped({memory_bytes * short_runs / (costs.memory_rate * card.multiprocessors),
                     block.l2_bytes * launch.blocks() / (costs.l2_rate * card.multiprocessors),
                     block.l2_bytes * blocks_each / costs.lone_rate, waves * wave_issue * gaps,
                     blocks_each * block.load_store, std::ceil(waves) * block.alone});
}

}  // namespace warpwatch
