#include <random>

#include "command/analysis/findings.h"
#include "command/analysis/history.h"
#include "schema/names.h"
#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

using ::testing::IsEmpty;
using ::testing::Pair;

TEST(Names, AreTakenApart) {
  const ParsedName parsed =
      parse_name("BM_x<std::string>/a::b/8/n:16/min_time:0.5/real_time/threads:2");
  EXPECT_EQ(parsed.family, "BM_x<std::string>");
  EXPECT_EQ(parsed.variant, "a::b");
  EXPECT_THAT(parsed.axes, ElementsAre(Pair("arg1", "8"), Pair("n", "16"), Pair("threads", "2")));
}

TEST(Findings, AreLeftOutWhenTheirBenchmarksAreMissing) {
  EXPECT_THAT(findings_of(run_of({{"ColdStart/cublas_first_call", {5e7}},
                                  {"Sgemm/naive/batch:1", {1}},
                                  {"Pipeline/one_shot/n:8", {1}}})),
              IsEmpty());
}

TEST(Findings, SayWhatTheFirstCallCostsAndWhatARemedyGains) {
  EXPECT_THAT(
      findings_of(run_of({{"ColdStart/cublas_first_call", {5e7}},
                          {"ColdStart/cublas_second_call", {5e4}},
                          {"Bfgs/graph/dim:8/problems:1", {900}},
                          {"Bfgs/fused/dim:8/problems:1", {300}}})),
      ElementsAre("The first cuBLAS product takes 50.0 ms, 1000 times the second (50.0 us).",
                  AllOf(HasSubstr("fusing"), HasSubstr("3.00 times"))));
}

TEST(Findings, ACrossoverMustLast) {
  std::map<std::string, std::vector<double>> times;
  for (const auto& [batch, naive] :
       std::map<int, double>{{1, 50}, {10, 200}, {100, 80}, {1000, 50}}) {
    times["Sgemm/naive/m:3/batch:" + std::to_string(batch)] = {naive};
    times["Sgemm/cublas/m:3/batch:" + std::to_string(batch)] = {100};
  }
  EXPECT_THAT(findings_of(run_of(times)),
              ElementsAre(HasSubstr("at m 3: the naive kernel overtakes cuBLAS from batch 100,")));
}

TEST(Findings, SayFromWhatSizeAndAfterHowManyCallsTheGpuPays) {
  // 11 calls: 200 + 10 x 1 on the GPU is the first total under the host's 11 x 20.
  const auto found = findings_of(run_of({{"Pipeline/host/n:8", {1}},
                                         {"Pipeline/transfers/n:8", {2}},
                                         {"Pipeline/host/n:64", {20}},
                                         {"Pipeline/transfers/n:64", {1}},
                                         {"Pipeline/one_shot/n:64", {200}}}));
  EXPECT_THAT(found, ElementsAre(HasSubstr("from n = 64"), HasSubstr("after 11 calls")));
}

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
