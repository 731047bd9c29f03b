// The times of any number of steps, in bounded memory.
#pragma once

#include <cstddef>
#include <vector>

#include "timeline/span.h"

namespace warpwatch::timeline {

class StepTimes {
 public:
  void add(Time step);
  // Of a step in the host's better moments: the tenth percentile, of means over at least `steps` in
  // a row. Zero if there are too few.
  [[nodiscard]] double steady(size_t steps) const;

 private:
  // Steps in a row. Short ones are uneven, as the GPU takes them from its queue in bursts.
  struct Block {
    Time time = 0;
    size_t steps = 0;
  };

  std::vector<Block> blocks_;  // The last may be too short yet.
  Time least_time_ = 1'000'000;
};

}  // namespace warpwatch::timeline
