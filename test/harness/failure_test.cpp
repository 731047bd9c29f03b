#include "test/bench_run.h"
#include "test/gpu_test.h"

namespace warpwatch::test {
namespace {

TEST(Failure, CostsOnlyThatBenchmark) {
  const BenchRun run({{"test/faulty_bench", "--benchmark_filter=Host/(wrong|throws|skips|sound)"}});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.error_of("Host/wrong"), "wrong result: 1 + 1 is 3");
  EXPECT_EQ(run.row("Host/wrong")["real_time"], 0);
  EXPECT_EQ(run.error_of("Host/throws"), "out of luck");
  EXPECT_GT(run.row("Host/sound")["real_time"], 0);
  EXPECT_EQ(run.json["finished"], true);
}

TEST(Failure, ASkipIsNone) {
  const BenchRun run({{"test/faulty_bench", "--benchmark_filter=Host/skips"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.row("Host/skips")["skip_message"], "not here");
}

TEST(Failure, OfOneRepetitionShowsInTheAggregates) {
  const BenchRun run({{"test/faulty_bench", "--benchmark_filter=flaky", "--benchmark_repetitions=4",
                       "--benchmark_report_aggregates_only"}});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.error_of("Host/flaky/manual_time_median"), "out of luck");
}

TEST(Failure, AKilledRunLeavesWholeJson) {
  const BenchRun run({{"test/faulty_bench", "--benchmark_filter=Host/(sound|crashes)"}});
  EXPECT_GT(run.status, 128);
  EXPECT_GT(run.row("Host/sound")["real_time"], 0);
  EXPECT_EQ(run.json["finished"], false);
}

using FailureOnGpu = GpuTest;

TEST_F(FailureOnGpu, NeitherAFaultNorASynchroniseLosesResults) {
  const BenchRun run({{"test/faulty_bench", "--benchmark_filter=Device"}});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.row("Device/synchronises")["label"].get<std::string>(), HasSubstr("unheld"));
  EXPECT_THAT(run.error_of("Device/faults/"), HasSubstr("cudaErrorMisalignedAddress"));
  EXPECT_THAT(run.error_of("Device/faults_again"), HasSubstr("cudaErrorMisalignedAddress"));
  EXPECT_EQ(run.row("Device/sound/")["held"], 1);
  EXPECT_EQ(run.row("Device/sound_again")["held"], 1);
}

}  // namespace
}  // namespace warpwatch::test
