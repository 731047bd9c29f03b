#include "harness/clocks/placements.h"

#include <algorithm>
#include <cmath>

namespace warpwatch {

std::vector<Job> place(const Job& job, const std::function<Job()>& another, int count) {
  // Larger operands lie in many places by themselves.
  constexpr double kMostBytes = 128 << 20;
  std::vector<Job> jobs{job};
  if (job.bytes == 0 || job.bytes > kMostBytes) return jobs;
  try {
    while (std::ssize(jobs) < count) jobs.push_back(another());
  } catch (const OutOfMemory&) {
    return jobs;
  }
  return jobs;
}

SamplingRule share_of(SamplingRule whole, size_t count) {
  const auto parts = static_cast<double>(count);
  whole.precision *= std::sqrt(parts);
  whole.budget_seconds /= parts;
  whole.min_seconds /= parts;
  return whole;
}

Estimate mean_over(const std::vector<Estimate>& placements) {
  const auto count = static_cast<double>(placements.size());
  Estimate mean{.stop = Stop::kPrecision};
  double half_width = 0;
  for (const Estimate& each : placements) {
    mean.median += each.median / count;
    mean.spread += each.spread / count;
    mean.host_median += each.host_median / count;
    mean.samples += each.samples;
    mean.throttled_samples += each.throttled_samples;
    mean.stop = std::max(mean.stop, each.stop);
    half_width = std::hypot(half_width, each.precision * each.median / count);
  }
  mean.precision = half_width / mean.median;
  return mean;
}

}  // namespace warpwatch
