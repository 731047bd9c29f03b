// What CUPTI's records say of a call.
#pragma once

#include <optional>
#include <vector>

#include "harness/device/activity.h"

namespace warpwatch {

struct KernelTimes {
  double seconds = 0;       // The sum of the kernels of one call.
  double copy_seconds = 0;  // And of its copies and memsets.
  double span_seconds = 0;  // From the first start of any of them to the last end.
  std::vector<KernelLaunch> kernels, transfers;
};

// `log` has several calls, each between two marks on the timed stream. Throws CallFailed if work of
// the first `watched` of them runs outside its marks. Empty if no call is in the log.
std::optional<KernelTimes> kernel_times(std::vector<Activity> log, size_t watched);

// Adds what only CUPTI knows to a list that was read from a capture, or makes the list where there
// is none.
void add_kernel_times(const KernelTimes& times, std::vector<KernelLaunch>& listed);

}  // namespace warpwatch
