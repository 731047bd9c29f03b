#include "command/analysis/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>

namespace warpwatch {
namespace {

// A few processes can agree by luck, or because a timer counts in steps.
constexpr double kLeastDeviation = 0.0025;
constexpr double kFewestDegreesOfFreedom = 4;

}  // namespace

double median(std::vector<double> values) {
  if (values.empty()) return NAN;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

double robust_deviation(const std::vector<double>& values) {
  const double centre = median(values);
  std::vector<double> distances = values;
  for (double& value : distances) value = std::abs(value - centre);
  return 1.4826 * median(std::move(distances));
}

LogSummary summarise_logs(const std::vector<double>& values) {
  LogSummary summary;
  for (const double value : values) {
    const double distance = std::log(value) - summary.mean;
    summary.mean += distance / ++summary.count;
    summary.squares += distance * distance * (summary.count - 1) / summary.count;
  }
  return summary;
}

Difference difference(const LogSummary& base, const LogSummary& changed, const NoiseHints& hints) {
  const auto variance = [least = std::max(hints.least, kLeastDeviation)](double squares,
                                                                         double freedom) {
    return std::max(squares / freedom, least * least);
  };
  const auto with_drift = [&](double of_estimate) {
    return std::hypot(std::sqrt(of_estimate), hints.drift);
  };
  const double estimate = changed.mean - base.mean;
  const double weight = 1 / base.count + 1 / changed.count;
  const double freedom = base.count + changed.count - 2;
  const double pooled = variance(base.squares + changed.squares, std::max(freedom, 1.0));
  if (freedom < kFewestDegreesOfFreedom) {
    return {estimate, with_drift(std::max(pooled, hints.assumed * hints.assumed) * weight),
            std::numeric_limits<double>::infinity(), true};
  }
  // With equal counts the two tests have the same statistic, and Student's keeps its level under
  // unequal variances nearly as well, with more power.
  if (base.count == changed.count || std::min(base.count, changed.count) < 3) {
    return {estimate, with_drift(pooled * weight), freedom};
  }
  const double first = variance(base.squares, base.count - 1) / base.count;
  const double second = variance(changed.squares, changed.count - 1) / changed.count;
  return {estimate, with_drift(first + second),
          (first + second) * (first + second) /
              (first * first / (base.count - 1) + second * second / (changed.count - 1))};
}

bool could_differ_by(const LogSummary& base, const LogSummary& changed, double least) {
  const double weight = 1 / base.count + 1 / changed.count;
  const double distance = changed.mean - base.mean;
  const double total_squares = base.squares + changed.squares + distance * distance / weight;
  return total_squares >= least * least / weight;
}

double Intervals::half_width(const Difference& difference) {
  // Rounded down, so that a large suite needs few quantiles.
  const double freedom = std::floor(difference.degrees_of_freedom * 100 + 1e-6) / 100;
  const auto [entry, is_new] = critical_values_.try_emplace(freedom);
  if (is_new) entry->second = quantile(complement(boost::math::students_t(freedom), alpha_ / 2));
  return entry->second * difference.standard_error;
}

}  // namespace warpwatch
