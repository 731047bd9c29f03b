// The command and the tracer together, on stand-in libraries.
#include "test/trace/trace_test.h"

namespace warpwatch::test {
namespace {

TEST_F(Trace, EveryKernelCountsOnceAndALibrarysGoUnderItsOutermostCall) {
  const Ran ran = trace("init kernel product product fork say");
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.output, "hello\n");
  EXPECT_THAT(ran.errors, HasSubstr("83% of it by kernel"));
  EXPECT_EQ(
      rows(),
      (Rows{{"Trace/total", {120'000, 3}}, {kKernel, {100'000, 1}}, {kProduct, {20'000, 2}}}));
  EXPECT_EQ(results()["finished"], true);
  EXPECT_EQ(results()["benchmarks"][2]["kernels"][0]["launches"], 4);
}

TEST_F(Trace, ThreadsGraphsAndChildProcessesAddUp) {
  trace("init threads");
  EXPECT_EQ(rows(), (Rows{{"Trace/total", {30'021'000, 6000}},
                          {kKernel, {21'000, 3000}},
                          {kProduct, {30'000'000, 3000}}}));
  trace("init capture product kernel end_capture graph graph graph");
  EXPECT_EQ(
      rows(),
      (Rows{{"Trace/total", {330'000, 6}}, {kKernel, {300'000, 3}}, {kProduct, {30'000, 3}}}));
  warpwatch({"trace", "--out=t.json", "--", "sh", "-c", "$0 init product; $0 init product leave",
             built("test/traced_program")});
  EXPECT_EQ(rows().at(kProduct), Rows::mapped_type(20'000, 2));
  EXPECT_EQ(results()["finished"], true);
}

TEST_F(Trace, ACrashOfTheNewSideFailsAGateAndAComparison) {
  const std::string program = built("test/traced_program") + " init kernel product";
  EXPECT_EQ(warpwatch({"gate", "--trace", "--base=" + program, "--head=" + program + " crash",
                       "--results=raw"})
                .status,
            1);
  EXPECT_EQ(warpwatch({"compare", "raw/base.json", "raw/head.json"}).status, 1);
}

TEST_F(Trace, SeveralCardsAddUpAndAreAllNamed) {
  with_program({"trace", "--out=t.json"}, "init kernel other_card kernel",
               {{"LD_LIBRARY_PATH", built("test/stand-ins")}});
  EXPECT_EQ(rows().at(kKernel), Rows::mapped_type(200'000, 2));
  EXPECT_EQ(results()["context"]["gpu_name"], "Card 0, Card 1");
  EXPECT_EQ(results()["context"]["gpu_uuid"],
            "GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0, GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1");
}

TEST_F(Trace, TheRegionIsTheProfilersOrANamedRange) {
  trace("init kernel start product stop kernel product start product stop");
  EXPECT_EQ(rows(), (Rows{{"Trace/total", {20'000, 2}}, {kProduct, {20'000, 2}}}));
  const std::vector<std::string> ranged{"trace", "--out=t.json", "--range=step"};
  with_program(ranged, "push_other init start kernel push push_other pop product pop kernel");
  EXPECT_EQ(rows(), (Rows{{"Trace/total", {10'000, 1}}, {kProduct, {10'000, 1}}}));
  EXPECT_THAT(with_program(ranged, "init kernel").errors, HasSubstr("no NVTX range called 'step'"));
}

TEST_F(Trace, ACrashKeepsWhatWasTracedAndItsStatus) {
  EXPECT_EQ(trace("init kernel wait crash").status, 128 + 9);
  EXPECT_EQ(results()["finished"], false);
  EXPECT_EQ(rows().at(kKernel).first, 100'000);
  EXPECT_EQ(trace("init kernel fail").status, 7);
  EXPECT_EQ(trace("fail").status, 7);
}

TEST_F(Trace, ASignalToTheCommandReachesTheProgram) {
  const Ran ran = warpwatch({"trace", "--out=t.json", "--", "sh", "-c",
                             "$0 init kernel; sleep 0.2; kill $PPID; exec sleep 60",
                             built("test/traced_program")});
  EXPECT_EQ(ran.status, 128 + 15);
  EXPECT_EQ(results()["finished"], false);
}

TEST_F(Trace, WhatCannotBeTracedIsAClearError) {
  for (const auto& [steps, message] : std::map<std::string, std::string>{
           {"say", "never started CUDA"},
           {"init", "ran nothing on the GPU"},
           {"subscribe init", "another profiler is attached"},
           {"init kernel profile_itself", "a profiler of its own"}}) {
    const Ran ran = trace(steps);
    EXPECT_EQ(ran.status, 2) << steps;
    EXPECT_THAT(ran.errors, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists("t.json"));
  }
}

TEST_F(Trace, MemoryStaysBoundedOverTenMillionLaunches) {
  const Ran ran = trace("init memory many memory");
  const auto kilobytes = split(ran.output, '\n');
  EXPECT_LT(std::stol(kilobytes.at(1)) - std::stol(kilobytes.at(0)), 48 << 10);
  EXPECT_EQ(rows().at("Trace/kernel/tiny"), Rows::mapped_type(10'000'000, 10'000'000));
}

TEST_F(Trace, AGateNamesTheCallThatGotSlowerThoughItsKernelIsAnother) {
  EXPECT_EQ(with_program({"gate", "--trace"}, "init kernel product").status, 0);
  const Ran ran =
      with_program({"gate", "--trace", "--head-env=FAKE_SLOWDOWN=2"}, "init kernel product");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("Total: slower, from 0.110 ms to 0.120 ms"),
                                HasSubstr("+0.010 ms: Matmul/type:fp32"), HasSubstr("+ new_gemm"),
                                HasSubstr("warpwatch gate --trace --head-env=")));
  EXPECT_THAT(with_program({"gate", "--trace"}, "init kernel fail").output,
              HasSubstr("exited with status 7"));
}

TEST_F(Trace, ARecordingReplaysWithItsCountsAndGatesALaterRun) {
  EXPECT_EQ(
      with_program({"record", "--trace", "--out=r.json"}, "init kernel product product").status, 0);
  EXPECT_EQ(
      with_program({"gate", "--trace", "--base=r.json"}, "init kernel product product").status, 0);
  EXPECT_EQ(warpwatch({"report", "r.json", "--out=r.html"}).status, 0);
  const Ran ran = run({{built("bench"), "--cases=r.json", "--autotune", "--benchmark_out=t.json"},
                       {{"CUDA_VISIBLE_DEVICES", ""}}});
  EXPECT_THAT(ran.errors,
              HasSubstr("100.0% of the trace's library time. 83.3% of all its device time cannot"));
  const auto replayed = results()["benchmarks"];
  ASSERT_EQ(replayed.size(), 2);
  EXPECT_EQ(replayed[1]["name"],
            "Matmul/cublas/type:fp32/trans:tn/m:5000/n:2/k:3/lda:8/beta:1/manual_time");
  EXPECT_EQ(replayed[1]["calls"], 2);
}

}  // namespace
}  // namespace warpwatch::test
