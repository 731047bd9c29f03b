// Wall time, from the tracer to the verdict. The stand-ins' clock gives a launch 5 µs.
#include <fmt/format.h>

#include "test/trace/trace_test.h"

namespace warpwatch::test {
namespace {

std::string repeated(int count, const std::string& step) {
  std::string steps;
  for (int i = 0; i < count; ++i) steps += " " + step;
  return steps;
}

std::string region_of(int count, const std::string& step) {
  return "init start" + repeated(count, step) + " sync stop";
}

// The GPU has 1.2 ms of work, and waits 0.1 ms for it.
constexpr const char* kStep = "spend=95 run=a:400 run=b:400 run=c:400 sync";

class WallTime : public Trace {
 protected:
  static void record(const std::string& out, const std::string& steps,
                     std::vector<std::string> flags = {}) {
    std::filesystem::remove(out);
    flags.insert(flags.begin(), {"record", "--trace", "--rounds=3", "--out=" + out});
    const Ran ran = with_program(flags, steps);
    EXPECT_EQ(ran.status, 0) << ran.errors;
  }

  static Ran judge(const std::string& base, const std::string& changed,
                   const std::vector<std::string>& flags = {}) {
    record("base.json", base, flags);
    record("new.json", changed, flags);
    return warpwatch({"compare", "base.json", "new.json"});
  }

  // It fails with this cause first, its causes add up, and its reverse passes.
  static void expect_cause(const std::string& base, const std::string& changed,
                           const std::string& cause) {
    const Ran ran = judge(base, changed);
    EXPECT_EQ(ran.status, 1) << ran.output;
    const auto verdict = nlohmann::json::parse(
        warpwatch({"compare", "base.json", "new.json", "--format=json"}).output);
    const auto& causes = verdict.at("wall").at(0).at("causes");
    EXPECT_THAT(causes.at(0).value("text", ""), HasSubstr(cause)) << ran.output;
    double sum = 0;
    for (const auto& each : causes) sum += each.value("ns", 0.0);
    for (const auto& row : verdict["benchmarks"]) {
      if (row["name"] != "Wall/total") continue;
      EXPECT_NEAR(sum, row.value("new_ns", 0.0) - row.value("base_ns", 0.0), 1);
    }
    const Ran reverse = warpwatch({"compare", "new.json", "base.json"});
    EXPECT_EQ(reverse.status, 0) << reverse.output;
  }

  static nlohmann::json row(const std::string& name) {
    const auto all = results();
    for (const auto& each : all["benchmarks"]) {
      if (each["name"] == name) return each;
    }
    throw std::runtime_error("no row " + name);
  }
};

TEST_F(WallTime, ATraceHasAStepsAccountAndItsCounts) {
  EXPECT_THAT(
      trace("init scratch start" + repeated(10, kStep) + " stop").errors,
      HasSubstr("A step takes 1.30 ms, and the GPU is busy for 92% of it. 10 steps were found."));
  const auto total = row("Wall/total");
  EXPECT_NEAR(total["real_time"], 1.3e6, 1e-3);
  EXPECT_EQ(total["steps"], 10);
  EXPECT_EQ(total["launches"], 3);
  EXPECT_EQ(total["waits"], 1);
  EXPECT_EQ(total["allocations"], 0);
  EXPECT_EQ(total["peak_device_bytes"], 1 << 20);
  EXPECT_GT(total["reference_ns"], 0);
  EXPECT_NEAR(row("Wall/busy")["real_time"], 1.2e6, 1e-3);
  EXPECT_GT(row("Wall/start_up")["real_time"], 80'000);
}

TEST_F(WallTime, ATraceNeedsNoFileNameAndEndsWithTheAnswer) {
  const std::string steps =
      "init spend=9 start" + repeated(10, "query=400 product run=_Z5scalePf:20") + " sync stop";
  replace_file("trace.json", "mine");
  const Ran ran = with_program({"trace"}, steps);
  EXPECT_THAT(ran.errors, AllOf(HasSubstr("into trace-2.json"), HasSubstr("1. A slow query"),
                                ::testing::EndsWith("docs/scenarios/api.md\n")));
  EXPECT_EQ(read("trace.json"), "mine");
  EXPECT_THAT(ran.errors, ::testing::EndsWith(warpwatch({"report", "trace-2.json"}).output));
  with_program({"trace", "--out=t.json"}, steps, {{"LD_LIBRARY_PATH", built("test/stand-ins")}});
  EXPECT_THAT(row("Wall/total")["typical_step"]["names"].get<std::vector<std::string>>(),
              ::testing::IsSupersetOf({kProduct, kKernel, "call/cudaDeviceGetAttribute"}));
  EXPECT_NEAR(row("Trace/total")["peak_bytes_per_second"], 4.814e12, 1e9);
  EXPECT_NEAR(row("Trace/total")["peak_fp32_flops"], 66.9e12, 1e11);
}

TEST_F(WallTime, NewAllocationsAreNamedWithTheirCaller) {
  const std::string slow =
      region_of(10, std::string("range=cache scratch scratch scratch pop ") + kStep);
  expect_cause(region_of(10, kStep), slow, "3 new calls of each in a step");
  EXPECT_THAT(warpwatch({"compare", "base.json", "new.json"}).output,
              HasSubstr("FAIL: a step takes 1.54 ms, from 1.30 ms (+18.5%). The GPU is busy for "
                        "1.20 ms, as before.\n"
                        "+240 us   idle in cudaFree and cudaMalloc: 3 new calls of each in a step, "
                        "from use_scratch_block, in the range 'cache'\n"));
  EXPECT_EQ(warpwatch({"compare", "base.json", "new.json", "--device-only"}).status, 0);
}

TEST_F(WallTime, ANewWaitIsToldFromASlowLoaderAfterAnOldOne) {
  const std::string layer = "spend=40 run=a:50";
  expect_cause(region_of(10, "run=first:50" + repeated(8, layer)),
               region_of(10, "run=first:50" + repeated(8, layer + " sync")),
               "idle in cudaDeviceSynchronize, and catching up after that wait");
  // The framework's code around a new wait takes longer than the wait.
  const std::string small = "spend=10 run=a:1";
  expect_cause(region_of(10, "run=first:1" + repeated(8, small)),
               region_of(10, "run=first:1" + repeated(8, small + " spend=8 sync")),
               "idle in cudaDeviceSynchronize, and catching up after that wait");
  expect_cause(region_of(10, kStep), region_of(10, std::string("spend=800 sync ") + kStep),
               "idle in the program's own code");
  expect_cause(region_of(10, kStep), region_of(10, std::string("spend=800 ") + kStep),
               "idle in the program's own code");
}

TEST_F(WallTime, AFewMoreLaunchesAccountOnlyForTheCodeThatTheyBring) {
  const auto launches = [](int count, int spent) {
    return region_of(10, "run=first:1" + repeated(count, fmt::format("spend={} run=a:1", spent)));
  };
  expect_cause(launches(9, 20), launches(12, 20), "between launches: 3 new launches in a step");
  expect_cause(launches(9, 20), launches(12, 200), "idle in the program's own code");
}

TEST_F(WallTime, ASlowQueryAndAStallFail) {
  expect_cause(region_of(50, "run=a:10"), region_of(50, "query=370 run=a:10"),
               "idle in cudaDeviceGetAttribute: 1 new call in a step, from main");
  expect_cause(region_of(20, kStep), region_of(4, repeated(5, kStep).substr(1) + " spend=2000"),
               "own code");
}

TEST_F(WallTime, LostOverlapAndASlowerKernelAreBusyTime) {
  expect_cause(region_of(10, "stream=0 run=a:500 stream=1 run=a:500"),
               region_of(10, "run=a:500 run=a:500"), "overlap is lost");
  expect_cause(region_of(10, kStep), region_of(10, "spend=95 run=a:400 run=b:700 run=c:400 sync"),
               "take longer; most of all in b");
}

// Each launch then looks like a step, and a much shorter one.
TEST_F(WallTime, ALostGraphFailsThoughItsKernelsAreFaster) {
  expect_cause("init capture" + repeated(30, "run=a:2") + " end_capture start" +
                   repeated(10, "graph") + " sync stop",
               region_of(300, "spend=3 run=a:1"), "300 new launches and 10 fewer graph launches");
}

TEST_F(WallTime, WorkThatIsSplitUpIsJudgedAsAWhole) {
  const std::string parts = "run=a:10 run=b:10 run=c:10";
  expect_cause(region_of(3, "blocks=64 run=a:30 run=b:30 run=c:30"), region_of(192, parts),
               "567 new launches");
  expect_cause(region_of(1, "blocks=64 run=a:30"), region_of(64, "run=a:10"), "63 new launches");
}

TEST_F(WallTime, RunsOfOtherLengthsCompare) {
  for (const int steps : {9, 11, 25}) {
    const std::string start = "init run=fill:3000 run=a:400";
    const Ran ran = judge(start + repeated(10, kStep), start + repeated(steps, kStep));
    EXPECT_EQ(ran.status, 0) << ran.output;
    EXPECT_THAT(
        ran.output,
        HasSubstr(fmt::format(
            "(+0.0%). The GPU is busy for 1.20 ms, as before. The sides ran 10 and {} steps.",
            steps)));
  }
  EXPECT_THAT(judge(region_of(10, kStep), region_of(9, kStep)).output,
              ::testing::Not(HasSubstr("rose")));
  // The host's time hides it from the wall's clock.
  EXPECT_EQ(judge(region_of(11, "spend=900 run=a:100 run=b:100"),
                  region_of(10, "spend=900 run=a:115 run=b:100"))
                .status,
            1);
}

TEST_F(WallTime, EachRangeIsJudgedOnItsOwn) {
  const auto serve = [](int spent) {
    return "init range=prefill run=a:50000 sync pop" +
           repeated(10, fmt::format("range=decode spend={} run=b:50 sync pop", spent));
  };
  const Ran ran = judge(serve(45), serve(75), {"--range=prefill", "--range=decode"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("FAIL: a step of 'decode' takes 130 us, from 100 us"),
                                HasSubstr("The whole of 'prefill' takes 50.0 ms, from 50.0 ms")));
  EXPECT_THAT(
      with_program({"trace", "--out=t.json", "--range=decode", "--range=decod"}, serve(1)).errors,
      HasSubstr("no NVTX range called 'decod'"));
}

TEST_F(WallTime, CountsAndStartUpWarnUnlessThePolicyFailsThem) {
  const Ran ran =
      judge(region_of(10, kStep),
            "init spend=9000000 start" + repeated(10, std::string(kStep) + " sync") + " sync stop");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.output,
              AllOf(HasSubstr("waits rose from 1.1 to 2.1"), HasSubstr("start-up only warns")));
  for (const auto& [list, status] : {std::pair{R"(["waits"])", 1},
                                     {R"(["start_up"])", 1},
                                     {R"(["launches", "peak_device_bytes"])", 0},
                                     {R"(["wait"])", 2},
                                     {R"("waits")", 2}}) {
    replace_file("policy.toml", fmt::format("fail_on_rise = {}", list));
    EXPECT_EQ(warpwatch({"compare", "base.json", "new.json", "--policy=policy.toml"}).status,
              status)
        << list;
  }
}

TEST_F(WallTime, AWorkerIsTimedInItsParentsRegionAndRunsInARowAddUp) {
  trace("start worker init" + repeated(10, kStep) + " done");
  EXPECT_NEAR(row("Wall/total")["real_time"], 1.3e6, 1e-3);
  with_program({"trace", "--out=t.json", "--range=step"},
               "push worker init" + repeated(10, kStep) + " done pop");
  EXPECT_EQ(row("Wall/total")["steps"], 10);
  warpwatch({"trace", "--out=t.json", "--", "sh", "-c",
             "$0 init run=a:995; $0 spend=9000 init run=a:1995", built("test/traced_program")});
  EXPECT_EQ(row("Wall/total")["real_time"], 3e6);
  warpwatch({"trace", "--out=t.json", "--", "sh", "-c", "$0 init run=a:995; $0 init run=a:1995",
             built("test/traced_program")});
  EXPECT_EQ(row("Wall/total")["real_time"], 2e6);
}

TEST_F(WallTime, AProcessThatWorksOnlyOutsideTheRegionHasNone) {
  with_program({"trace", "--out=t.json", "--range=step"},
               "push pop worker init run=a:9000 done init push run=a:95 pop");
  EXPECT_EQ(row("Wall/total")["real_time"], 100'000);
}

TEST_F(WallTime, ARangeWithoutWorkOnTheGpuIsTimedToo) {
  with_program({"trace", "--out=t.json", "--range=load", "--range=step"},
               "init range=load spend=700 pop push run=a:95 pop");
  EXPECT_EQ(row("Wall/total/range:load")["real_time"], 700'000);
  EXPECT_EQ(row("Wall/busy/range:step")["real_time"], 95'000);
}

TEST_F(WallTime, AGateFailsOnWallTimeAndAnOldTraceSaysWhatItLacks) {
  const std::string program = built("test/traced_program") + " ";
  const Ran ran =
      warpwatch({"gate", "--trace", "--results=raw", "--base=" + program + region_of(10, kStep),
                 "--head=" + program + region_of(10, std::string("spend=130 ") + kStep)});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, HasSubstr("+130 us   idle in the program's own code"));
  EXPECT_THAT(ran.output, HasSubstr("Processes: 4 of the base"));
  auto old = nlohmann::json::parse(read("raw/base.json"));
  auto& rows = old["benchmarks"].get_ref<nlohmann::json::array_t&>();
  std::erase_if(rows, [](const auto& each) { return each.value("name", "").starts_with("Wall/"); });
  replace_file("old.json", old.dump());
  const Ran as_before = warpwatch({"compare", "old.json", "raw/head.json"});
  EXPECT_EQ(as_before.status, 0);
  EXPECT_THAT(as_before.output,
              AllOf(HasSubstr("old.json has no wall time"), HasSubstr("PASS: 4 same")));
}

TEST_F(WallTime, TheVerdictIsWithoutTheCostOfRecords) {
  const auto launches = [](int count, int spent) {
    return "record_cost=5 " + region_of(20, fmt::format("spend={} run=first:1", spent) +
                                                repeated(count - 1, "run=a:1"));
  };
  EXPECT_THAT(judge(launches(40, 0), launches(80, 0)).output,
              HasSubstr("FAIL: a step takes 400 us, from 200 us (+100.0%)"));
  // With records, the fewer launches would make up for the slower code.
  expect_cause(launches(80, 0), launches(40, 300), "own code");
  // A single trace has that cost, and so is compared with the others' times that have it too.
  record("base.json", launches(40, 0));
  trace(launches(40, 0));
  EXPECT_THAT(warpwatch({"compare", "base.json", "t.json"}).output,
              HasSubstr("PASS: a step takes 400 us, from 400 us"));
}

TEST_F(WallTime, ALightProcessGetsTheTimeOfWorkThatOutlastsItsRange) {
  const auto steps = [](int spent) {
    return "record_cost=50 init" +
           repeated(5, fmt::format("push spend={} run=a:1000 pop sync", spent));
  };
  EXPECT_THAT(judge(steps(495), steps(995), {"--range=step"}).output,
              HasSubstr("FAIL: a step takes 2.00 ms, from 1.50 ms"));
}

TEST_F(WallTime, LightProcessesRunOnlyWhereRecordsCanMatterAndTheirFailuresCount) {
  replace_file("run.sh",
               fmt::format("echo $WARPWATCH_TRACE_LIGHT | tr -d '\\n' >> light\n"
                           "[ x$WARPWATCH_TRACE_LIGHT != x1 ] || [ -z $CRASH ] || exit 3\n"
                           "exec {} \"$@\"\n",
                           built("test/traced_program")));
  const auto light_processes = [](const std::string& base, const std::string& head,
                                  const std::string& flag = "--all") {
    std::filesystem::remove("light");
    warpwatch({"gate", "--trace", "--rounds=3", flag, "--base=sh run.sh " + region_of(10, base),
               "--head=sh run.sh " + region_of(10, head)});
    return read("light").size();
  };
  EXPECT_EQ(light_processes(kStep, std::string("query=1 ") + kStep), 6);
  EXPECT_EQ(light_processes(kStep, std::string("query=1 ") + kStep, "--device-only"), 0);
  EXPECT_EQ(light_processes(kStep, std::string("spend=100 ") + kStep), 1);
  EXPECT_EQ(light_processes("run=a:1000", "run=a:1000 run=b:1000"), 0);
  const Ran ran = warpwatch({"gate", "--trace", "--base=sh run.sh " + region_of(10, kStep),
                             "--head=sh run.sh " + region_of(10, std::string("query=1 ") + kStep),
                             "--head-env=CRASH=1"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, HasSubstr("status 3"));
}

TEST_F(WallTime, ABisectionOfTracesGivesTheCauseOfItsCulprit) {
  std::string lines;
  for (int version = 0; version < 5; ++version)
    lines += fmt::format("VERSION={} {} {}\n", version, shell_word(built("test/traced_program")),
                         region_of(10, (version < 3 ? "" : "query=500 ") + std::string(kStep)));
  replace_file("versions.txt", lines);
  const Ran ran = warpwatch({"bisect", "--environments=versions.txt", "--builds=kept", "--trace",
                             "--format=json", "--", "sync"});
  ASSERT_EQ(ran.status, 1) << ran.errors;
  const auto culprits = nlohmann::json::parse(ran.output)["culprits"];
  ASSERT_EQ(culprits.size(), 1);
  EXPECT_THAT(culprits[0]["environment"], ::testing::StartsWith("VERSION=3"));
  EXPECT_EQ(culprits[0]["benchmark"], "Wall/total");
  EXPECT_THAT(culprits[0]["cause"], HasSubstr("idle in cudaDeviceGetAttribute"));
}

TEST_F(WallTime, AHistoryDoesNotTakeMoreAndShorterStepsForAGain) {
  for (int run = 0; run < 6; ++run)
    record(fmt::format("{}.json", run),
           run < 3 ? region_of(4, "blocks=8 run=a:100") : region_of(32, "spend=95 run=a:12"));
  EXPECT_THAT(
      warpwatch({"report", "0.json", "1.json", "2.json", "3.json", "4.json", "5.json"}).output,
      ::testing::ContainsRegex("[+]693.*Wall/total|Wall/total.*[+]693"));
}

TEST_F(WallTime, TheHeadlineHasTheSteadyChangeIfTheMeanIsFarFromIt) {
  const auto with_spell = [](int spent, int steps) {
    const std::string step = fmt::format("spend={} {}", spent, kStep);
    return "init start" + repeated(steps, "spend=500 " + step) + repeated(40 - steps, step) +
           " stop";
  };
  EXPECT_THAT(judge(with_spell(0, 0), with_spell(130, 20)).output,
              HasSubstr("(+29.2%). The GPU is busy for 1.20 ms, as before. While the host was "
                        "quiet, the change is +10.0%."));
}

TEST_F(WallTime, ACallFromPythonHasItsFileAndLine) {
  replace_file("model.py",
               "import ctypes, sys\n"
               "cuda = ctypes.CDLL(sys.argv[1])\n"
               "cuda.fake_start()\n"
               "cuda.fake_launch(b'a', 1000)\n"
               "cuda.fake_synchronize()\n"
               "print(sys.version_info < (3, 13))\n");
  const Ran ran = warpwatch(
      {"trace", "--out=t.json", "--", "python3", "model.py", built("test/stand-ins/libcuda.so.1")});
  ASSERT_EQ(ran.status, 0) << ran.errors;
  if (ran.output != "True\n") GTEST_SKIP() << "this Python does not show its stack";
  EXPECT_THAT(row("Wall/idle/wait/cudaDeviceSynchronize")["origins"].dump(),
              HasSubstr("at model.py:5"));
}

}  // namespace
}  // namespace warpwatch::test
