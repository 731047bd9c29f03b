#include "command/statistics/shifts.h"

#include <cmath>
#include <random>

#include "test/program.h"

namespace warpwatch::test {
namespace {

using ::testing::IsEmpty;

std::vector<size_t> shifted_runs(const std::vector<double>& values) {
  std::vector<size_t> runs;
  for (const Shift& shift : find_shifts(values, 0.05, 0.01)) runs.push_back(shift.run);
  return runs;
}

TEST(History, MarksEachStep) {
  EXPECT_THAT(shifted_runs({100, 101, 120}), ElementsAre(2));
  EXPECT_THAT(shifted_runs({100, NAN, 100, 120, 121, 120, 100, 99}), ElementsAre(3, 6));
  EXPECT_THAT(shifted_runs({100, 100, 120, 120, 144, 144}), ElementsAre(2, 4));
  EXPECT_THAT(shifted_runs({100, 100, 100, 103, 103, 103}), IsEmpty());
}

TEST(History, ABlipIsNoShiftUnlessItIsTheLatestRun) {
  EXPECT_THAT(shifted_runs({100, 100, 130, 100, 100, 100, 130}), ElementsAre(6));
}

TEST(History, FindsACreepThatNoSingleGateWouldCatch) {
  std::vector<double> values{100};
  while (values.size() < 12) values.push_back(values.back() * 1.01);
  const auto shifts = find_shifts(values, 0.05, 0.01);
  ASSERT_EQ(shifts.size(), 1);
  EXPECT_TRUE(shifts[0].gradual);
  EXPECT_EQ(shifts[0].run, 5);
  EXPECT_NEAR(shifts[0].ratio, values.back() / 100, 1e-9);
}

TEST(History, SeldomMarksNoise) {
  std::mt19937 engine(1);
  std::lognormal_distribution noise(0.0, 0.03);
  int marked = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<double> values(20);
    for (double& value : values) value = noise(engine);
    marked += shifted_runs(values).empty() ? 0 : 1;
  }
  EXPECT_LE(marked, 25);
}

}  // namespace
}  // namespace warpwatch::test
