#include "command/findings/run_summary.h"

#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

std::vector<std::string> leading_sentences(const warpwatch::Run& run) {
  std::vector<std::string> sentences;
  for (const RunFinding& each : leading_findings(run, typical_results(run)))
    sentences.push_back(each.sentence());
  return sentences;
}

TEST(RunSummary, NamesFiveFailuresAndCountsTheRest) {
  auto run =
      run_of({{"a", {1}}, {"b", {1}}, {"c", {1}}, {"d", {1}}, {"e", {1}}, {"f", {1}}, {"g", {1}}});
  for (Measurement& each : run.processes[0].measurements) {
    each.status = Status::kFailed;
    each.message = "wrong";
  }
  EXPECT_THAT(leading_sentences(run),
              ElementsAre("7 benchmarks from 1 process: 7 failed and 0 were skipped.",
                          "a failed: wrong", "b failed: wrong", "c failed: wrong",
                          "d failed: wrong", "e failed: wrong", HasSubstr("2 more failed")));
}

TEST(RunSummary, GivesEachFamilysLongCallThatIsFurthestFromTheLimit) {
  const std::map<std::string, double> shares{
      {"A/lib/n:1", 0.2}, {"A/lib/n:2", 0.3},  {"A/mine/n:1", 0.8},  {"B/lib/n:1", 0.1},
      {"Near/lib", 0.9},  {"Short/lib", 0.01}, {"A/naive/n:2", 0.01}};
  auto run = run_of({{"A/lib/n:1", {4e6}},
                     {"A/lib/n:2", {4e6}},
                     {"A/mine/n:1", {1e6}},
                     {"B/lib/n:1", {2e6}},
                     {"Near/lib", {1e6}},
                     {"Short/lib", {5e3}},
                     {"A/naive/n:2", {9e7}}});
  for (Measurement& each : run.processes[0].measurements)
    each.counters = {{keys::kRooflineShare, shares.at(each.name)}};
  EXPECT_THAT(
      leading_sentences(run),
      ElementsAre(
          HasSubstr("7 benchmarks"),
          "B/lib/n:1 reaches 10% of the card's limit, and takes 2.00 ms.",
          "A/lib/n:1 reaches 20% of the card's limit, and takes 4.00 ms; mine takes 1.00 ms."));
}

}  // namespace
}  // namespace warpwatch::test
