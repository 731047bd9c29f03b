#pragma once

#include <map>

#include "harness/selection/cases_file.h"

namespace warpwatch {

// The library calls of a trace, as benchmarks.
struct Replay {
  std::vector<FamilySweep> sweeps;
  // In one traced process, whatever the variant.
  std::map<std::pair<const Family*, std::vector<AxisValue>>, double> calls;
  std::string summary;  // What share of the trace they are.
};

// From the results of `warpwatch trace`, or a recording of those. Throws InputError.
Replay replay_of(const Suite& suite, const std::string& json, const std::string& source,
                 bool autotune);

}  // namespace warpwatch
