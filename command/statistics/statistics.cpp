#include "command/statistics/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <numbers>

namespace warpwatch {
namespace {

// Boost computes in long double by default, which is slow.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

// A few processes can agree by luck, or because a timer counts in steps.
constexpr double kLeastDeviation = 0.0025;
constexpr double kFewestProcesses = 6;

double deviation_from(double squares, double freedom, const NoiseHints& hints) {
  return std::max({std::sqrt(squares / std::max(freedom, 1.0)), hints.least, kLeastDeviation});
}

Difference with_assumed_noise(Difference found) {
  found.deviation = std::max(found.deviation, found.hints.assumed);
  found.degrees_of_freedom = std::numeric_limits<double>::infinity();
  found.hints.relative_drift = 0;
  return found;
}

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

double Difference::standard_error(double true_deviation) const {
  const double floored = std::max({true_deviation, hints.least, kLeastDeviation});
  return std::sqrt(floored * floored * (weight + hints.relative_drift * hints.relative_drift) +
                   hints.drift * hints.drift);
}

Difference difference(const LogSummary& base, const LogSummary& changed, const NoiseHints& hints) {
  const double weight = 1 / base.count + 1 / changed.count;
  const double freedom = base.count + changed.count - 2;
  Difference found{changed.mean - base.mean,
                   deviation_from(base.squares + changed.squares, freedom, hints), weight, freedom,
                   hints};
  if (base.count + changed.count < kFewestProcesses) return with_assumed_noise(found);
  // With equal counts the two tests have the same statistic, and Student's keeps its level under
  // unequal variances nearly as well, with more power.
  if (base.count == changed.count || std::min(base.count, changed.count) < 3) return found;
  const double first =
      std::pow(deviation_from(base.squares, base.count - 1, hints), 2) / base.count;
  const double second =
      std::pow(deviation_from(changed.squares, changed.count - 1, hints), 2) / changed.count;
  found.deviation = std::sqrt((first + second) / weight);
  found.degrees_of_freedom =
      (first + second) * (first + second) /
      (first * first / (base.count - 1) + second * second / (changed.count - 1));
  return found;
}

Difference paired_difference(const LogSummary& ratios, const NoiseHints& hints) {
  const double freedom = ratios.count - 1;
  const Difference found{ratios.mean, deviation_from(ratios.squares / 2, freedom, hints),
                         2 / ratios.count, freedom, hints};
  return 2 * ratios.count < kFewestProcesses ? with_assumed_noise(found) : found;
}

void NoiseShape::add(const LogSummary& base, const LogSummary& changed) {
  // Steadier benchmarks raise no alarm, and a timer's steps would look like jumps.
  constexpr double kLeastVariance = 0.01 * 0.01;
  // So that no single benchmark speaks for the suite.
  constexpr double kLeastChance = 1e-3;
  const double squares = base.squares + changed.squares;
  if (std::min(base.count, changed.count) < 3 ||
      squares < kLeastVariance * (base.count + changed.count - 2))
    return;
  const double below = boost::math::ibeta((base.count - 1) / 2, (changed.count - 1) / 2,
                                          base.squares / squares, InDouble());
  excess_ -= 1 + std::log(std::max(2 * std::min(below, 1 - below), kLeastChance));
  ++count_;
}

bool NoiseShape::is_irregular() const { return count_ >= 20 && excess_ > 2.5 * std::sqrt(count_); }

bool NoiseShape::is_normal() const {
  return count_ >= 200 && std::abs(excess_) <= 2.5 * std::sqrt(count_);
}

double student_tail(double t, double degrees_of_freedom) {
  if (std::isinf(degrees_of_freedom)) return std::erfc(t / std::numbers::sqrt2);
  return 2 * cdf(boost::math::students_t_distribution<double, InDouble>(degrees_of_freedom), -t);
}

}  // namespace warpwatch
