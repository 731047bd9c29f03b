#include "command/findings/findings.h"

#include <fmt/format.h>

#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

using ::testing::IsEmpty;

std::vector<std::string> sentences_of(const warpwatch::Run& run) {
  std::vector<std::string> sentences;
  for (const RunFinding& each : findings_of(run)) sentences.push_back(each.sentence());
  return sentences;
}

TEST(Findings, AreLeftOutWhenTheirBenchmarksAreMissing) {
  EXPECT_THAT(sentences_of(run_of({{"ColdStart/cublas_first_call", {5e7}},
                                   {"Sgemm/naive/batch:1", {1}},
                                   {"Pipeline/one_shot/n:8", {1}}})),
              IsEmpty());
}

TEST(Findings, SayWhatTheFirstCallCostsAndWhatARemedyGains) {
  EXPECT_THAT(
      sentences_of(run_of({{"ColdStart/cublas_first_call", {5e7}},
                           {"ColdStart/cublas_second_call", {5e4}},
                           {"Bfgs/graph/dim:8/problems:1", {900}},
                           {"Bfgs/fused/dim:8/problems:1", {300}}})),
      ElementsAre("The first cuBLAS product takes 50.0 ms, 1000 times the second (50.0 us).",
                  AllOf(HasSubstr("fusing"), HasSubstr("3.0 times"))));
}

TEST(Findings, ACrossoverMustLast) {
  std::map<std::string, std::vector<double>> times;
  for (const auto& [batch, naive] :
       std::map<int, double>{{1, 50}, {10, 200}, {100, 80}, {1000, 50}}) {
    times["Sgemm/naive/m:3/batch:" + std::to_string(batch)] = {naive};
    times["Sgemm/cublas/m:3/batch:" + std::to_string(batch)] = {100};
  }
  EXPECT_THAT(sentences_of(run_of(times)),
              ElementsAre(HasSubstr("at m 3: the naive kernel overtakes cuBLAS from batch 100,")));
}

TEST(Findings, GiveTheTunedKernelsSpreadAgainstTheFasterRivalLossesIncluded) {
  std::map<std::string, std::vector<double>> times;
  for (const auto& [m, usual, autotuned] :
       {std::tuple{1, 800, 400}, {2, 200, 300}, {3, 100, 50}, {4, 97, 97}, {5, 1600, 800}}) {
    times[fmt::format("Dgemm/tuned/m:{}", m)] = {100};
    times[fmt::format("Dgemm/cublas/m:{}", m)] = {1.0 * usual};
    times[fmt::format("Dgemm/cublas_autotuned/m:{}", m)] = {1.0 * autotuned};
  }
  EXPECT_THAT(
      sentences_of(run_of(times)),
      ElementsAre(
          "Dgemm: over 5 shapes, the tuned kernel is 1.99 times as fast as cuBLAS at its best "
          "(geometric mean; quartiles 0.97, 2.00 and 4.00). It loses by over 5% on 1 of them. Its "
          "worst "
          "is 0.50 times (m 3), and its best 8.0 times (m 5).",
          AllOf(HasSubstr("3.01 times as fast as cuBLAS's default"), HasSubstr("on none"))));
}

TEST(Findings, TakeAShortCallFromItsFirstStartToItsLastEnd) {
  for (const auto& [scale, ratio] : {std::pair{1.0, "2.0 times"}, {1000.0, "3.0 times"}}) {
    warpwatch::Run run =
        run_of({{"Sgemm/cublas/m:1", {3000 * scale}}, {"Sgemm/tuned/m:1", {1000 * scale}}});
    for (Measurement& each : run.processes[0].measurements)
      each.counters.emplace_back(keys::kSpanNs, each.value + 1000 * scale);
    EXPECT_THAT(sentences_of(run), ElementsAre(HasSubstr(ratio)));
  }
}

TEST(Findings, SayFromWhatSizeAndAfterHowManyCallsTheGpuPays) {
  // 11 calls: 200 + 10 x 1 on the GPU is the first total under the host's 11 x 20.
  const auto found = sentences_of(run_of({{"Pipeline/host/n:8", {1}},
                                          {"Pipeline/transfers/n:8", {2}},
                                          {"Pipeline/host/n:64", {20}},
                                          {"Pipeline/transfers/n:64", {1}},
                                          {"Pipeline/one_shot/n:64", {200}}}));
  EXPECT_THAT(found, ElementsAre(HasSubstr("from n = 64"), HasSubstr("after 11 calls")));
}

}  // namespace
}  // namespace warpwatch::test
