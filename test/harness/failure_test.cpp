#include <numeric>

#include "harness/clocks/visits.h"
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

TEST(Failure, OfTheFirstRepetitionLeavesTheOthersTheirAggregates) {
  const BenchRun run(
      {{"test/faulty_bench", "--benchmark_filter=late", "--benchmark_repetitions=3"}});
  EXPECT_EQ(run.status, 1);
  const auto& rows = run.json["benchmarks"];
  EXPECT_EQ(rows[0]["error_message"], "out of luck");
  const auto& mean = run.row("Host/late/manual_time_mean");
  EXPECT_EQ(mean["iterations"], 2);
  EXPECT_DOUBLE_EQ(mean["real_time"],
                   std::midpoint<double>(rows[1]["real_time"], rows[2]["real_time"]));
}

TEST(Failure, OfEveryRepetitionShowsInPlaceOfTheAggregates) {
  const BenchRun run({{"test/faulty_bench", "--benchmark_filter=throws",
                       "--benchmark_repetitions=3", "--benchmark_report_aggregates_only"}});
  ASSERT_EQ(run.json["benchmarks"].size(), 3);
  EXPECT_EQ(run.json["benchmarks"][2]["error_message"], "out of luck");
}

TEST(Failure, AVariantWithoutAFunctionTimesNothing) {
  const BenchRun run({{"test/faulty_bench", "--benchmark_filter=Bare"}});
  EXPECT_EQ(run.error_of("Bare"), "no function prepares the variant forgotten");
}

TEST(Failure, AKilledRunLeavesWholeJson) {
  const BenchRun run({{"test/faulty_bench", "--benchmark_filter=Host/(sound|crashes)"}});
  EXPECT_GT(run.status, 128);
  EXPECT_GT(run.row("Host/sound")["real_time"], 0);
  EXPECT_EQ(run.json["finished"], false);
}

Ran with_cases_on_input(const std::string& cases) {
  return run({{"sh", "-c", R"(printf "$1" | "$0" --cases=- --benchmark_format=json)",
               built("test/faulty_bench"), cases}});
}

TEST(Worker, TakesCasesFromStandardInputAndCarriesNan) {
  const Ran ran = with_cases_on_input("Isolation * n=7 kind=b");
  ASSERT_EQ(ran.status, 0) << ran.errors;
  const auto rows = nlohmann::json::parse(ran.output)["benchmarks"];
  EXPECT_EQ(rows.at(1)["name"], "Isolation/apart/n:7/kind:b/manual_time");
  EXPECT_NE(rows[1]["process"], rows[0]["process"]);
  EXPECT_TRUE(rows[1].at("nan").is_null());
  for (const auto& row : rows) {
    EXPECT_EQ(row["verified"], false);
    EXPECT_THAT(row["label"].get<std::string>(), HasSubstr("unverified"));
  }
}

TEST(Visits, AreJoinedForEachRepetitionUnlessTheFirstSettlesIt) {
  const BenchRun run(
      {{"test/faulty_bench", "--benchmark_filter=Twice", "--benchmark_repetitions=2"}});
  for (const int repetition : {0, 1}) {
    const auto& row = run.json["benchmarks"].at(repetition);
    EXPECT_EQ(row["ended_in_worker"], 0);
    EXPECT_GE(row["real_time"], 300) << row;
    EXPECT_GE(row["mean_ns"], 500'000) << row;
    EXPECT_LT(row["steady_ns"], 900'000) << row;
    EXPECT_GE(row["visits"].at(0).at(0).get<double>() * row["steady_ns"].get<double>(), 899'000)
        << row;
    EXPECT_EQ(row["visits"].size(), 2) << row;
  }
  EXPECT_EQ(run.row("Twice/long")["ended_in_worker"], 1);
  EXPECT_EQ(run.row("Twice/long")["visits"].size(), 1);
  EXPECT_THAT(run.error_of("Twice/wrong_at_first"), HasSubstr("it was the worker"));
}

TEST(Visits, AnExactCountOfSamplesHasOnlyOne) {
  const BenchRun run(
      {{"test/faulty_bench", "--benchmark_filter=Twice", "--benchmark_min_time=2x"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.row("Twice/disturbed")["samples"], 2);
}

Result visit(double seconds, double steady, double reference) {
  return {.seconds = seconds,
          .stop = "precision",
          .counters = {{"steady_ns", steady},
                       {"reference_ns", reference},
                       {"mean_ns", seconds * 1e9},
                       {"samples", 10},
                       {"items_per_second", 1 / seconds}},
          .visits = {{1.1, 1.3}}};
}

TEST(Visits, TheSteadierGivesItsTimeWithItsOwnLoopAndTheRestIsOfBoth) {
  const Result quiet = visit(1, 110, 130);
  Result disturbed = visit(4, 105, 100);
  disturbed.stop = "budget";
  disturbed.flags = {"throttled"};
  for (const Result& joined : {join_visits(quiet, disturbed), join_visits(disturbed, quiet)}) {
    EXPECT_EQ(joined.seconds, 2);
    EXPECT_EQ(joined.counters, (std::map<std::string, double>{{"steady_ns", 110},
                                                              {"reference_ns", 130},
                                                              {"mean_ns", 2.5e9},
                                                              {"samples", 20},
                                                              {"items_per_second", 0.5}}));
    EXPECT_THAT(joined.visits, ::testing::UnorderedElementsAre(
                                   std::pair(1.1, 1.3), ::testing::Pair(::testing::DoubleEq(1.05),
                                                                        ::testing::DoubleEq(1))));
    EXPECT_EQ(joined.stop, "budget");
    EXPECT_EQ(joined.flags, disturbed.flags);
  }
  const Result failed{Outcome::kFailed, "wrong"};
  EXPECT_EQ(join_visits(quiet, failed).message, "wrong");
  EXPECT_EQ(join_visits(failed, quiet).message, "wrong");
}

using FailureOnGpu = GpuTest;

TEST_F(FailureOnGpu, AFaultIsSurvivedWithCasesFromStandardInput) {
  const auto rows =
      nlohmann::json::parse(with_cases_on_input("Device faults,sound").output)["benchmarks"];
  EXPECT_EQ(rows.at(1)["held"], 1) << rows;
}

TEST_F(FailureOnGpu, WorkThatEscapesIsAnErrorWithOrWithoutCupti) {
  for (const char* flag : {"--load=burst", "--no_cupti", "--load=sustained"}) {
    SCOPED_TRACE(flag);
    const BenchRun run(
        {{"test/faulty_bench", "--benchmark_filter=Streams", "--benchmark_min_time=5x", flag}});
    for (const char* name : {"Streams/elsewhere", "Streams/partly", "Streams/unjoined"}) {
      EXPECT_THAT(run.error_of(name), HasSubstr("runs on another stream")) << name;
    }
    if (run.json["context"]["cupti"] == "on") {
      EXPECT_THAT(run.error_of("Streams/briefly"), HasSubstr("spin("));
    }
    EXPECT_THAT(run.error_of("Streams/boastful"), HasSubstr("far beyond the card's"));
    for (const char* name : {"Streams/joined", "Streams/legacy"})
      EXPECT_GE(run.row(name)["real_time"], 295) << run.row(name);
  }
}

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
