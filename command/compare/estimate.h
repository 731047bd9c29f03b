// The second stage of a verdict: one quantity for each benchmark, and its interval.
#pragma once

#include "command/compare/comparison.h"
#include "command/compare/validity.h"
#include "command/statistics/t_test.h"

namespace warpwatch {

// Fewer processes than this need not show that a time has a second level.
constexpr size_t kToShowLevels = 10;

// Sizes are logarithms of ratios, and count only what goes beyond any excuse.
struct Estimated : Change {
  double limit = 0;          // Beyond which a change counts.
  double by_chance = 0;      // How far apart so few processes can land, if the judge is wary.
  bool significant = false;  // Among all the suite's tests.
  Difference tested;
  double alpha = 0;  // At which that is shown to be beyond the limit, or within it.
  Reasons reasons;
};

// The deviation between processes that is assumed where there are too few to show it.
double assumed_deviation(const Series& series);

// All at once, as they share the error rate and what is known of noise. So do the `looks` at which
// the data is judged as it grows.
std::vector<Estimated> estimate(const std::vector<Evidence>& benchmarks, const Metric& metric,
                                int looks);

}  // namespace warpwatch
