#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace warpwatch {

struct SamplingRule {
  double precision = 0.005;      // Wanted half-width of the median's 95% interval, relative.
  double budget_seconds = 0.04;  // Wall time after which sampling gives up on that.
  double min_seconds = 0;        // Wall time before which it stops for neither reason.
  size_t exact_samples = 0;      // If not zero, the only thing that counts.
};

enum class Stop { kPrecision, kBudget, kCount };

struct Sample {
  double seconds = 0;
  double host_seconds = 0;  // How long the call kept the calling thread.
};

struct Estimate {
  double median = 0;
  double spread = 0;     // Interquartile range over the median.
  double precision = 0;  // As in SamplingRule, but reached.
  double host_median = 0;
  size_t samples = 0;
  size_t throttled_samples = 0;
  Stop stop = Stop::kCount;
  double steady = 0;     // In the host's quietest moment, which a busy host moves least.
  double mean = 0;       // Unlike the others, it shows a call that stalls now and then.
  double reference = 0;  // Of fixed work beside the samples, which shows the speed of the host.
  // Of each process that took part: its time, and the reference beside that.
  std::vector<std::pair<double, double>> visits;
};

double steady_seconds();

struct SampleSource {
  std::function<Sample()> take;
  std::function<bool()> throttled = [] { return false; };
  std::function<double()> now = steady_seconds;
  double step = 0;   // In which its clock counts, if that is known.
  double least = 0;  // No estimate is lower, although a sample may be.
};

// A median of readings in steps sits on one step, so where that matters the "median" is the mean of
// the readings near the middle, which the changing phase of the clock spreads over the steps.
Estimate summarise(const std::vector<Sample>& samples);
Estimate summarise(const std::vector<Sample>& samples, double step, double least);
Estimate sample_until(const SamplingRule& rule, const SampleSource& source);

}  // namespace warpwatch
