// Which quantities of a benchmark are tested, and how much noise each is taken to have.
#pragma once

#include "command/compare/estimate.h"
#include "command/statistics/t_test.h"

namespace warpwatch {

using Field = double Measurement::*;

// One quantity of one benchmark.
struct Test {
  const Evidence* evidence = nullptr;
  Field field = nullptr;
  std::vector<double> base, changed;  // For pairs, only `changed`, which then has their ratios.
  bool noise_is_assumed = false;
  double least_deviation = kLeastDeviation;
  double drift = 0;
  double share = 1;  // Of its benchmark's error rate.
  // If the values are scaled to one speed of the host: the error that this may have brought in.
  std::optional<double> doubt;
  Variance among_visits;  // Of one value, if that is a mean of visits.
  // Other ways to test it. Worse values may be all that made them noisier.
  std::vector<Test> noisier;

  [[nodiscard]] Difference difference(const Variance& prior = {}) const;
};

// Whether it stands in for the time that is shown, because it has less noise.
bool is_steadier(Field field);

bool all_have(const Evidence& evidence, const std::function<bool(const Measurement*)>& wanted);

Test test_of(const Evidence& evidence, Field field, bool may_pair = true);

// The best first. `estimate` has the values of `shown`, and may get a reason and a wider limit.
std::vector<Test> tests_of(const Evidence& evidence, Field shown, Estimated& estimate);

}  // namespace warpwatch
