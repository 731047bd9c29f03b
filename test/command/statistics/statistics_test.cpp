#include "command/statistics/statistics.h"

#include <cmath>
#include <random>

#include "command/statistics/noise_prior.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

// The expected values are SciPy's: ttest_ind on the logarithms, sem, t.ppf and
// median_abs_deviation.
LogSummary base() { return summarise_logs({100, 103, 98, 101, 97}); }

TEST(Statistics, StudentForEqualCounts) {
  const Difference found =
      difference(base(), summarise_logs({110, 108, 115, 109, 112}), {.assumed = 0.01});
  EXPECT_NEAR(found.estimate, 0.10453846531423672, 1e-12);
  EXPECT_NEAR(found.standard_error(), 0.015426674113630275, 1e-12);
  EXPECT_NEAR(Uncertainty(found).half_width(0.01), 0.05176246688548387, 1e-9);
  EXPECT_FALSE(found.assumed());
}

TEST(Statistics, WelchForUnequalCounts) {
  const Difference found = difference(base(), summarise_logs({110, 120, 104}), {.assumed = 0.01});
  EXPECT_NEAR(found.standard_error(), 0.04297948499521611, 1e-12);
  EXPECT_NEAR(found.degrees_of_freedom, 2.267316154012642, 1e-9);
  EXPECT_NEAR(Uncertainty(found).half_width(0.01), 0.3510430138717394, 1e-8);
}

TEST(Statistics, NormalWithAssumedNoiseForSingleProcesses) {
  const Difference found =
      difference(summarise_logs({100}), summarise_logs({110}), {.assumed = 0.01});
  EXPECT_TRUE(found.assumed());
  EXPECT_NEAR(Uncertainty(found).half_width(0.01), 0.03642772735436899, 1e-9);
}

TEST(Statistics, NoiseWithinProcessesAndDriftWidenTheError) {
  const LogSummary steady = summarise_logs(std::vector<double>(8, 100));
  EXPECT_NEAR(difference(steady, steady, {.least = 0.06}).standard_error(), 0.03, 1e-12);
  EXPECT_NEAR(difference(steady, steady, {.least = 0.06, .drift = 0.04}).standard_error(), 0.05,
              1e-12);
}

TEST(Statistics, MedianAndRobustDeviation) {
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_NEAR(robust_deviation({1, 2, 4, 8, 100}), 4.447806655516806, 1e-4);
}

TEST(Statistics, PairedByRound) {
  const Difference found = paired_difference(
      summarise_logs({110.0 / 100, 108.0 / 103, 115.0 / 98, 109.0 / 101, 112.0 / 97}), {});
  EXPECT_NEAR(found.estimate, 0.10453846531423672, 1e-12);
  EXPECT_NEAR(Uncertainty(found).half_width(0.01), 0.09637750526373672, 1e-9);
}

TEST(Statistics, TestsThatCannotAlarmLeaveTheirShareToTheOthers) {
  EXPECT_DOUBLE_EQ(level_for_each({1, 1, 1, 1}, 0.01), 0.0025);
  EXPECT_DOUBLE_EQ(level_for_each({1, 0, 0.002, 1}, 0.01), 0.004);
  EXPECT_DOUBLE_EQ(level_for_each({0, 0.002}, 0.01), 0.01);
}

TEST(Statistics, ASuiteShowsWhetherItsNoiseIsNormal) {
  std::mt19937 engine(1);
  const auto shape = [&](int benchmarks, double outliers) {
    const auto side = [&](double level) {
      std::vector<double> values(5);
      for (double& value : values) {
        value = level * std::lognormal_distribution(0.0, 0.03)(engine) *
                (std::bernoulli_distribution(outliers)(engine) ? 1.3 : 1);
      }
      return summarise_logs(values);
    };
    NoiseShape found;
    for (int i = 0; i < benchmarks; ++i) found.add(side(1), side(3));
    return std::pair(found.is_normal(), found.is_irregular());
  };
  EXPECT_EQ(shape(300, 0), std::pair(true, false));
  EXPECT_EQ(shape(300, 0.1), std::pair(false, true));
  EXPECT_EQ(shape(20, 0), std::pair(false, false));
}

TEST(Statistics, ASuiteNarrowsTheIntervalsOfItsLikeButNotOfAStranger) {
  std::mt19937 engine(1);
  const auto with = [](double deviation) {
    return Difference{.deviation = deviation, .weight = 0.4, .degrees_of_freedom = 8};
  };
  std::vector<Difference> suite(300);
  std::vector<const Difference*> pointers;
  for (Difference& each : suite) {
    each = with(0.02 * std::sqrt(std::chi_squared_distribution(8.0)(engine) / 8));
    pointers.push_back(&each);
  }
  const NoisePrior prior(pointers);
  const auto gain = [&](double deviation) {
    return prior.uncertainty_of(with(deviation)).half_width(1e-4) /
           Uncertainty(with(deviation)).half_width(1e-4);
  };
  EXPECT_LT(gain(0.02), 0.65);
  EXPECT_GT(gain(0.008), 1);  // Its processes agreed by luck.
  EXPECT_NEAR(gain(0.3), 1, 0.01);
}

}  // namespace
}  // namespace warpwatch::test
