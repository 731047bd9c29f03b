#include <cmath>
#include <random>

#include "command/statistics/t_test.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

// The expected values are SciPy's: ttest_ind on the logarithms, sem, t.ppf and
// median_abs_deviation.
LogSummary base() { return summarise_logs({100, 103, 98, 101, 97}); }

TEST(Statistics, StudentsTest) {
  const Difference found = pooled_difference(base(), summarise_logs({110, 108, 115, 109, 112}));
  EXPECT_NEAR(found.estimate, 0.10453846531423672, 1e-12);
  EXPECT_NEAR(found.standard_error(), 0.015426674113630275, 1e-12);
  EXPECT_NEAR(found.margin(0.01), 0.05176246688548387, 1e-9);
  EXPECT_NEAR(found.p_value(0.05176246688548387), 0.01, 1e-9);
}

TEST(Statistics, AKnownVarianceGivesANormalInterval) {
  const Difference found{.variance = {0.01 * 0.01, INFINITY}, .weight = 2};
  EXPECT_NEAR(found.margin(0.01), 0.03642772735436899, 1e-9);
}

TEST(Statistics, DriftWidensTheError) {
  const Difference found{.variance = {0.06 * 0.06, 14}, .weight = 0.25, .drift = 0.04};
  EXPECT_NEAR(found.standard_error(), 0.05, 1e-12);
}

TEST(Statistics, MedianAndRobustDeviation) {
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_NEAR(robust_deviation({1, 2, 4, 8, 100}), 4.447806655516806, 1e-4);
}

TEST(Statistics, PairedByRound) {
  const Difference found = paired_difference(
      summarise_logs({110.0 / 100, 108.0 / 103, 115.0 / 98, 109.0 / 101, 112.0 / 97}));
  EXPECT_NEAR(found.estimate, 0.10453846531423672, 1e-12);
  EXPECT_NEAR(found.margin(0.01), 0.09637750526373672, 1e-9);
}

// The expected slope is NumPy's, with an intercept for each group.
TEST(Statistics, ASlopeIsFittedWithinTheGroupsAndThePriorFillsIn) {
  const std::vector<double> base{100, 104, 109, 102};
  const std::vector<double> base_loops{10, 10.5, 11, 10.1};
  const std::vector<double> changed{120, 131, 122};
  const std::vector<double> loops{10, 11, 10.3};
  const Slope free = fit_slope({{base, base_loops}, {changed, loops}}, {0, 1e6});
  EXPECT_NEAR(free.value, 0.88937141, 1e-7);
  EXPECT_NEAR(free.deviation, 0.07124466, 1e-7);
  // A prior that is as sure as the data meets it half way.
  EXPECT_NEAR(fit_slope({{base, base_loops}, {changed, loops}}, {0, free.deviation}).value,
              free.value / 2, 1e-7);
  EXPECT_EQ(fit_slope({{changed, {10, 10, 10}}}, {1, 0.7}).value, 1);
}

TEST(Statistics, TestsThatCannotAlarmLeaveTheirShareToTheOthers) {
  EXPECT_DOUBLE_EQ(level_for_each({{1}, {1}, {1}, {1}}, 0.01), 0.0025);
  EXPECT_DOUBLE_EQ(level_for_each({{1}, {0}, {0.002}, {1}}, 0.01), 0.004);
  EXPECT_DOUBLE_EQ(level_for_each({{0}, {0.002}}, 0.01), 0.01);
  EXPECT_DOUBLE_EQ(level_for_each({{0, 0.75}, {1, 0.25}, {1, 1}}, 0.01), 0.008);
}

TEST(Statistics, ThePriorIsTheOneThatTheVariancesWereDrawnFrom) {
  std::mt19937 engine(1);
  for (const double degrees : {2.0, 6.0}) {
    std::vector<Variance> observed(20'000);
    for (Variance& each : observed) {
      const double truth = 4e-4 * degrees / std::chi_squared_distribution(degrees)(engine);
      each = {truth * std::chi_squared_distribution(8.0)(engine) / 8, 8};
    }
    const Variance prior = fit_prior(observed);
    EXPECT_NEAR(prior.value, 4e-4, 2e-5);
    EXPECT_NEAR(prior.degrees_of_freedom, degrees, 0.07 * degrees);
  }
}

TEST(Statistics, APriorRaisesALuckyVarianceAndLowersNone) {
  EXPECT_EQ(moderated({1, 8}, {4, 4}).value, 2);
  EXPECT_EQ(moderated({9, 8}, {4, 4}).value, 9);
  EXPECT_EQ(moderated({9, 8}, {4, 4}).degrees_of_freedom, 12);
}

}  // namespace
}  // namespace warpwatch::test
