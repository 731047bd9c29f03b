// The time of a launch, from what each of its blocks asks of the card. Times are in cycles.
#pragma once

#include <cmath>
#include <initializer_list>

#include "kernels/common/launch.h"
#include "kernels/costs/costs.h"

namespace warpwatch {

// Of the busiest multiprocessor, unless a comment says otherwise.
struct Occupancy {
  double usual_blocks;  // Of the average one.
  double blocks, at_once, waves;
  double warps;  // Of a wave, on one scheduler.
};

inline Occupancy occupancy_of(const Launch& launch, int registers, const CardLimits& card) {
  constexpr int kSchedulers = 4;
  constexpr int kReservedBytes = 1024;
  const double usual = launch.blocks() / card.multiprocessors;
  const double blocks = std::ceil(usual);
  const int room =
      std::min(most_warps(registers) / launch.warps(),
               (card.shared_bytes + kReservedBytes) / (launch.shared_bytes + kReservedBytes));
  const int at_once = blocks < room ? static_cast<int>(blocks) : room;
  return {usual, blocks, 1.0 * at_once, blocks / at_once,
          1.0 * ceil_div(at_once * launch.warps(), kSchedulers)};
}

struct BlockCost {
  double alone;       // Its time on an idle card.
  double issue;       // The time for which each of its warps occupies a scheduler.
  double load_store;  // The time for which it occupies L1 and shared memory.
  double l2_bytes;
  // The rest is of the whole launch.
  double memory_loss;  // The share by which its way of reading and writing slows the memory.
  double memory_wait;  // The time for which it leaves the memory idle.
  double first_wait;   // What cold caches add to its first wave.
  double factor = 1;   // On every limit.
  double apart;        // The time that nothing overlaps.
};

// Limits that work at the same time: the largest counts most, but near ones get in its way.
inline double overlapped(std::initializer_list<double> limits) {
  double squares = 0;
  for (const double limit : limits) squares += limit * limit;
  return std::sqrt(squares);
}

// `memory_bytes` are a multiprocessor's share.
inline double launch_cycles(const Occupancy& occupancy, const BlockCost& block, double memory_bytes,
                            const LaunchCosts& costs) {
  const auto& [usual_blocks, blocks, at_once, waves, warps] = occupancy;
  const double busy = waves > 1 ? 1 : 0;
  const double memory = memory_bytes * (1 + block.memory_loss + busy * costs.busy_memory);
  // A block that waits at a barrier leaves a gap, unless others fill it.
  const double gaps = 1 + costs.barrier_gap / at_once;
  const double turns = std::ceil(waves) * (1 + busy * costs.busy_block);
  const double limits =
      overlapped({memory / costs.memory_rate + block.memory_wait,
                  block.l2_bytes * usual_blocks / costs.l2_rate,
                  block.l2_bytes * blocks / costs.lone_rate, waves * warps * block.issue * gaps,
                  blocks * block.load_store, block.first_wait + turns * block.alone});
  return costs.start + block.apart + limits * block.factor;
}

}  // namespace warpwatch
