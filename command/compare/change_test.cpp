#include "command/compare/change_test.h"

#include <fmt/format.h>

#include <map>

#include "command/statistics/noise_prior.h"

namespace warpwatch {
namespace {

// A lone run on a CPU has to differ by this much noise to raise an alarm.
constexpr double kLoneCpuDeviation = 0.025;
// Times that jump between levels can fall apart into the two sides by luck more often than normal
// noise does, so a suite that has them must be so much surer of an alarm.
constexpr double kCautionForIrregularNoise = 5;
// The allowance for drift also covers such jumps, so a suite that is seen to have none needs less.
constexpr double kDriftForNormalNoise = 0.7;

void answer(ChangeTest& test, const Uncertainty& uncertainty, double shared_alpha,
            const JudgeOptions& options) {
  const Difference& difference = test.difference;
  const auto [least, most] = test.excused;
  test.worsening =
      options.metric.worsening(difference.estimate - std::clamp(difference.estimate, least, most));
  // "Same" is no alarm, and is claimed of each benchmark alone.
  test.half_width = uncertainty.half_width(kErrorRate / options.looks);
  double cautious = test.half_width;
  if (difference.assumed() && test.lone_cpu_time) {
    cautious *=
        std::max(1.0, difference.standard_error(kLoneCpuDeviation) / difference.standard_error());
  }
  const double size = std::abs(test.worsening);
  test.beyond_noise =
      difference.assumed() ? size > cautious : uncertainty.chance_beyond(size) < shared_alpha;
  if (size > test.limit)
    test.half_width = difference.assumed() ? cautious : uncertainty.half_width(shared_alpha);

  if (size > test.limit && test.beyond_noise) {
    test.verdict = test.worsening > 0 ? Verdict::kSlower : Verdict::kFaster;
  } else if (test.is_within(test.limit)) {
    test.verdict = Verdict::kSame;
  } else {
    test.looks_unchanged = size <= std::max(test.limit, cautious);
  }
  // The machine may also have hidden a worsening.
  const double at_worst = options.metric.worsening(
      difference.estimate - (options.metric.higher_is_better ? most : least));
  test.could_miss = at_worst + cautious;
}

}  // namespace

std::string ChangeTest::advice(size_t processes) const {
  // The interval shrinks with the root of the count, but for its allowance for drift.
  const double size = std::abs(worsening);
  const double needed = std::pow((size > limit ? size : limit - size) / half_width, 2);
  const double lasting =
      1 - difference.weight * std::pow(difference.deviation / difference.standard_error(), 2);
  const double enough =
      std::ceil(static_cast<double>(processes) * (1 - lasting) / std::max(needed - lasting, 1e-9));
  return enough <= 100 ? fmt::format("about {:.0f} processes a side would decide", enough)
                       : "too noisy, or too near the threshold, to decide: quieten the machine or "
                         "move the threshold";
}

void run_tests(const std::vector<ChangeTest*>& tests, const NoiseShape& shape,
               const JudgeOptions& options) {
  std::map<Kind, std::vector<const Difference*>> differences;
  for (ChangeTest* test : tests) {
    if (shape.is_normal()) test->difference.hints.relative_drift *= kDriftForNormalNoise;
    differences[test->kind].push_back(&test->difference);
  }
  const std::map<Kind, NoisePrior> priors(differences.begin(), differences.end());
  const auto uncertainty_of = [&](const ChangeTest* test) {
    return priors.at(test->kind).uncertainty_of(test->difference);
  };

  std::vector<double> chances;
  for (const ChangeTest* test : tests) {
    if (!test->difference.assumed())
      chances.push_back(uncertainty_of(test).chance_beyond(test->limit));
  }
  const double caution = shape.is_irregular() ? kCautionForIrregularNoise : 1;
  const double shared_alpha =
      level_for_each(std::move(chances), kErrorRate / options.looks / caution);
  for (ChangeTest* test : tests) answer(*test, uncertainty_of(test), shared_alpha, options);
}

}  // namespace warpwatch
