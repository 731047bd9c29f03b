// Which of a kernel's differences can account for its time, by the GPU's counters.
#pragma once

#include <map>

#include "command/explain/code_changes.h"

namespace warpwatch {

// Of one launch, by the names that Nsight Compute has for them.
using GpuCounters = std::map<std::string, double>;

// Those that are needed, with commas between them.
std::string counter_names();

// What can account for most comes first. Empty if the counters did not see the slowdown, or none
// moved with it.
std::vector<std::string> weighed_changes(const KernelLaunch& before, const KernelLaunch& after,
                                         const GpuCounters& counted_before,
                                         const GpuCounters& counted_after);

}  // namespace warpwatch
