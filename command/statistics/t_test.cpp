#include "command/statistics/t_test.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>

namespace warpwatch {
namespace {

// Boost computes in long double by default, which is slow.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, InDouble>;

}  // namespace

double Difference::standard_error() const {
  return std::sqrt(variance.value * weight + drift * drift);
}

double Difference::p_value(double size) const {
  return 2 * cdf(Student(variance.degrees_of_freedom), -std::abs(size) / standard_error());
}

double Difference::margin(double alpha) const {
  return -quantile(Student(variance.degrees_of_freedom), alpha / 2) * standard_error();
}

double normal_deviations(double alpha) { return -quantile(Student(INFINITY), alpha / 2); }

Difference pooled_difference(const LogSummary& base, const LogSummary& changed) {
  const double degrees = base.count + changed.count - 2;
  return {changed.mean - base.mean,
          {(base.squares + changed.squares) / std::max(degrees, 1.0), degrees},
          1 / base.count + 1 / changed.count};
}

Difference paired_difference(const LogSummary& ratios) {
  const double degrees = ratios.count - 1;
  return {ratios.mean, {ratios.squares / 2 / degrees, degrees}, 2 / ratios.count};
}

Variance variance_of_means(const std::vector<LogSummary>& groups) {
  double squares = 0;
  double degrees = 0;
  double weight = 0;
  for (const LogSummary& each : groups) {
    squares += each.squares;
    degrees += each.count - 1;
    weight += 1 / each.count / static_cast<double>(groups.size());
  }
  return {degrees > 0 ? weight * squares / degrees : 0, degrees};
}

Slope fit_slope(const std::vector<Scatter>& groups, const Slope& prior) {
  // Below this, a deviation is the clock's steps.
  constexpr double kLeastResidual = 1e-3;
  double degrees = -1;
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (const auto& [values, covariates] : groups) {
    const LogSummary y = summarise_logs(values);
    const LogSummary x = summarise_logs(covariates);
    degrees += std::max(y.count - 1, 0.0);
    xx += x.squares;
    yy += y.squares;
    for (size_t i = 0; i < values.size(); ++i)
      xy += (std::log(values[i]) - y.mean) * (std::log(covariates[i]) - x.mean);
  }
  if (degrees < 1 || xx == 0) return prior;
  const double residual = std::max((yy - xy * xy / xx) / degrees, kLeastResidual * kLeastResidual);
  const double known = 1 / (prior.deviation * prior.deviation);
  const double precision = xx / residual + known;
  return {(xy / residual + prior.value * known) / precision, 1 / std::sqrt(precision)};
}

Variance fit_prior(const std::vector<Variance>& observed) {
  const auto bias_of_log = [](double half) { return boost::math::digamma(half) - std::log(half); };
  const auto count = static_cast<double>(observed.size());
  std::vector<double> unbiased;
  double sampling_spread = 0;
  for (const auto& [value, degrees] : observed) {
    unbiased.push_back(value / std::exp(bias_of_log(degrees / 2)));
    sampling_spread += boost::math::trigamma(degrees / 2) / count;
  }
  const LogSummary logs = summarise_logs(unbiased);
  const double true_spread = logs.squares / (count - 1) - sampling_spread;
  // The prior knows no more than all its tests do together.
  double half = count;
  while (boost::math::trigamma(half) < true_spread) half *= 0.99;
  return {std::exp(logs.mean + bias_of_log(half)), 2 * half};
}

Variance moderated(const Variance& own, const Variance& prior) {
  const double degrees = own.degrees_of_freedom + prior.degrees_of_freedom;
  const double sum = own.value * own.degrees_of_freedom + prior.value * prior.degrees_of_freedom;
  return {std::max(own.value, sum / degrees), degrees};
}

double level_for_each(std::vector<Claim> tests, double alpha) {
  std::ranges::sort(tests, {}, [](const Claim& each) { return each.most / each.share; });
  double shares = 0;
  for (const Claim& each : tests) shares += each.share;
  double left = alpha;
  for (const auto& [most, share] : tests) {
    if (most >= share * left / shares) return std::min(left / shares, alpha);
    left -= most;
    shares -= share;
  }
  return alpha;
}

}  // namespace warpwatch
