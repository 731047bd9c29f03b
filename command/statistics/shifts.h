#pragma once

#include <cstddef>
#include <vector>

namespace warpwatch {

struct RunRange {
  size_t begin, end;
};

struct Shift {
  size_t run;    // The first run at the new level, or at which a creep passed the threshold.
  double ratio;  // New over old; for a creep, from its start to its end.
  bool gradual;
  RunRange before, after;  // The runs that show it.
};

// Where a benchmark's value moved by more than `threshold` and its noise. Runs without a value
// are NaN. `least_noise` is the relative standard deviation to assume at least.
std::vector<Shift> find_shifts(const std::vector<double>& values, double threshold,
                               double least_noise);

}  // namespace warpwatch
