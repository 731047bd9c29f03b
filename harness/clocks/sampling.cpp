#include "warpwatch/sampling.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "support/host_speed.h"
#include "support/median.h"
#include "support/summary.h"

namespace warpwatch {
namespace {

// Fewer samples than this can agree by luck.
constexpr size_t kSamplesToConverge = 10;
// Taken even past the budget: the fewest of which a median ignores one outlier.
constexpr size_t kFewestSamples = 3;
// Relative to the time.
constexpr double kStepThatMatters = 0.001;

std::vector<double> sorted_values(const std::vector<Sample>& samples, double Sample::* field) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.*field);
  std::ranges::sort(values);
  return values;
}

// How many samples lie below the median is binomial, whatever their distribution, so two order
// statistics bound it.
double median_half_width(const std::vector<double>& sorted) {
  const auto count = static_cast<double>(sorted.size());
  const double rank = std::floor((count + 1) / 2 - 0.98 * std::sqrt(count));
  const auto outside = static_cast<size_t>(std::max(rank - 1, 0.0));
  return (sorted[sorted.size() - 1 - outside] - sorted[outside]) / 2;
}

struct Centre {
  double value, half_width;
};

// The mean, with the readings that are over a step beyond the quartiles moved in to there.
Centre centre_between_steps(const std::vector<double>& sorted, double step) {
  const auto count = static_cast<double>(sorted.size());
  const double low = sorted[sorted.size() / 4] - step;
  const double high = sorted[sorted.size() - 1 - sorted.size() / 4] + step;
  // Of three readings, the quartiles are the ends.
  if (sorted.size() < 4)
    return {quantile(sorted, 0.5), std::max(median_half_width(sorted), step / 2)};
  double mean = 0;
  double within = 0;
  for (const double time : sorted) {
    mean += std::clamp(time, low, high) / count;
    within += time >= low - step / 2 && time <= high + step / 2 ? 1 / count : 0;
  }
  double squares = 0;
  for (const double time : sorted) squares += std::pow(std::clamp(time, low, high) - mean, 2);
  // Readings that all agree leave room for a few in so many to have fallen on the next step.
  return {mean, std::hypot(1.96 * std::sqrt(squares) / count / within, 3 * step / count)};
}

}  // namespace

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Estimate summarise(const std::vector<Sample>& samples) { return summarise(samples, 0, 0); }

Estimate summarise(const std::vector<Sample>& samples, double step, double least) {
  const std::vector<double> times = sorted_values(samples, &Sample::seconds);
  Centre centre{quantile(times, 0.5), median_half_width(times)};
  if (step > 0 && step > kStepThatMatters * centre.value)
    centre = centre_between_steps(times, step);
  const double median = std::max(centre.value, least);
  return {.median = median,
          .spread = (quantile(times, 0.75) - quantile(times, 0.25)) / median,
          .precision = centre.half_width / median,
          .host_median = quantile(sorted_values(samples, &Sample::host_seconds), 0.5),
          .samples = samples.size(),
          .steady = steady_time(times),
          .mean = arithmetic_mean(times)};
}

Estimate sample_until(const SamplingRule& rule, const SampleSource& source) {
  std::vector<Sample> samples;
  size_t throttled = 0;
  size_t checked = 0;
  const double start = source.now();
  while (true) {
    samples.push_back(source.take());
    const size_t count = samples.size();
    const double elapsed = source.now() - start;
    const bool by_count = rule.exact_samples != 0;
    const bool may_stop = !by_count && elapsed >= rule.min_seconds;
    const bool must_stop =
        by_count ? count >= rule.exact_samples
                 : may_stop && elapsed >= rule.budget_seconds && count >= kFewestSamples;
    // Sorting and asking the driver cost more than a short sample, so both happen in steps.
    if (!must_stop && count < std::max(kSamplesToConverge, checked + checked / 2)) continue;

    if (source.throttled()) throttled += count - checked;
    checked = count;
    if (!may_stop && !must_stop) continue;
    Estimate estimate = summarise(samples, source.step, source.least);
    estimate.throttled_samples = throttled;
    if (may_stop && count >= kSamplesToConverge && estimate.precision <= rule.precision) {
      estimate.stop = Stop::kPrecision;
      return estimate;
    }
    if (must_stop) {
      estimate.stop = by_count ? Stop::kCount : Stop::kBudget;
      return estimate;
    }
  }
}

}  // namespace warpwatch
