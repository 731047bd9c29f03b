#include "command/analysis/statistics.h"

#include <cmath>

#include "test/program.h"

namespace warpwatch::test {
namespace {

// The expected values are SciPy's: ttest_ind on the logarithms, t.ppf and median_abs_deviation.
LogSummary base() { return summarise_logs({100, 103, 98, 101, 97}); }

TEST(Statistics, StudentForEqualCounts) {
  const Difference found =
      difference(base(), summarise_logs({110, 108, 115, 109, 112}), {.assumed = 0.01});
  EXPECT_NEAR(found.estimate, 0.10453846531423672, 1e-12);
  EXPECT_NEAR(found.standard_error, 0.015426674113630275, 1e-12);
  EXPECT_NEAR(Intervals(0.01).half_width(found), 0.05176246688548387, 1e-9);
  EXPECT_FALSE(found.assumed);
}

TEST(Statistics, WelchForUnequalCounts) {
  const Difference found = difference(base(), summarise_logs({110, 120, 104}), {.assumed = 0.01});
  EXPECT_NEAR(found.standard_error, 0.04297948499521611, 1e-12);
  EXPECT_NEAR(found.degrees_of_freedom, 2.267316154012642, 1e-9);
  // Rounding the degrees of freedom down widens it a little.
  EXPECT_NEAR(Intervals(0.01).half_width(found), 0.3510430138717394 * 1.005, 0.00175);
}

TEST(Statistics, NormalWithAssumedNoiseForSingleProcesses) {
  const Difference found =
      difference(summarise_logs({100}), summarise_logs({110}), {.assumed = 0.01});
  EXPECT_TRUE(found.assumed);
  EXPECT_NEAR(Intervals(0.01).half_width(found), 0.03642772735436899, 1e-9);
}

TEST(Statistics, NoiseWithinProcessesAndDriftWidenTheError) {
  const LogSummary steady = summarise_logs(std::vector<double>(8, 100));
  EXPECT_NEAR(difference(steady, steady, {.least = 0.06}).standard_error, 0.03, 1e-12);
  EXPECT_NEAR(difference(steady, steady, {.least = 0.06, .drift = 0.04}).standard_error, 0.05,
              1e-12);
}

TEST(Statistics, MedianAndRobustDeviation) {
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_NEAR(robust_deviation({1, 2, 4, 8, 100}), 4.447806655516806, 1e-4);
}

TEST(Statistics, WhetherValuesCouldDifferIgnoresWhoseTheyAre) {
  for (const double least : {0.09, 0.1}) {
    const bool possible = least < std::log(1.1);
    EXPECT_EQ(could_differ_by(summarise_logs({100, 100}), summarise_logs({110, 110}), least),
              possible);
    EXPECT_EQ(could_differ_by(summarise_logs({100, 110}), summarise_logs({110, 100}), least),
              possible);
  }
}

}  // namespace
}  // namespace warpwatch::test
