#include "command/findings/findings.h"
#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

TEST(Account, LeadsWithTheTotalAndPairsWhatWentWithWhatCame) {
  const Comparison comparison = compare(
      traced({{"kernel/flash", {7, 4}}, {"kernel/fill", {0.5, 9}}, {"Matmul/m:1", {10, 20}}}),
      traced({{"Attention/length:8", {3, 4}}, {"Matmul/m:1", {10.2, 20}}}), {});
  EXPECT_THAT(
      comparison.account,
      ElementsAre(
          AllOf(HasSubstr("Total: faster, from 17.500 ms to 13.200 ms"),
                HasSubstr("not wall time")),
          "The sides made different numbers of calls: 33 and 24.",
          "-4.000 ms: Attention/length:8 (3.000 ms) came in place of kernel/flash (7.000 ms)",
          "-0.500 ms: kernel/fill went", "+0.200 ms: Matmul/m:1 (+2.0%)",
          HasSubstr("0.000 ms: all the other rows")));
}

TEST(Account, GivesTemplateArgumentsOnlyWhereTheyTellKernelsApart) {
  const auto with = [](double time) {
    return traced({{"kernel/scan<float>(int)", {2 * time, 1}},
                   {"kernel/map<Add>", {time, 1}},
                   {"kernel/map<Exp>", {1, 1}}});
  };
  EXPECT_THAT(compare(with(1), with(2), {}).account,
              ElementsAre(HasSubstr("Total"), "+2.000 ms: kernel/scan<...> (+100.0%)",
                          "+1.000 ms: kernel/map<Add> (+100.0%)", HasSubstr("other rows")));
}

TEST(Account, AReplaySaysWhatTheBestPlansWouldSave) {
  auto replay = run_of({{"Matmul/cublas/m:1", {1e6}},
                        {"Matmul/cublaslt_autotuned/m:1", {0.75e6}},
                        {"Fft/c2c/length:8", {1e6}}});
  for (Measurement& each : replay.processes[0].measurements) each.calls = 4;
  EXPECT_THAT(findings_of(replay).at(0).text,
              AllOf(HasSubstr("take 8.00 ms"), HasSubstr("save 1.00 ms of that, or 12.5%")));
}

}  // namespace
}  // namespace warpwatch::test
