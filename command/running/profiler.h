// Reads a kernel's counters with Nsight Compute.
#pragma once

#include "command/explain/counters.h"
#include "support/child.h"

namespace warpwatch {

struct ProfiledLaunch {
  Command command;
  KernelLaunch kernel;
  int launches = 1;  // Of its name, among which it is.
  bool has_region = false;
};

struct Profiled {
  std::vector<GpuCounters> counters;  // For each, or none if Nsight Compute cannot be run.
  bool is_refused = false;
};

// Runs the commands side by side, each until it has made its launches or the time is up. Throws
// Interrupted.
Profiled profile_launches(const std::vector<ProfiledLaunch>& wanted, Child::Seconds limit);

// Of the last launch with that kernel's sizes, in the output of `ncu --csv --page raw`.
GpuCounters counters_in(const std::string& output, const KernelLaunch& kernel);

}  // namespace warpwatch
