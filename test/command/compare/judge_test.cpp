#include <rapidcheck.h>

#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

const std::vector<double> kSteady{100, 100.2, 99.9, 100.1, 99.8};

std::vector<double> scaled(std::vector<double> values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

Judged judge_one(const std::vector<double>& base, const std::vector<double>& changed,
                 const JudgeOptions& options = {}) {
  return compare(run_of({{"a", base}}), run_of({{"a", changed}}), options).benchmarks.at(0);
}

TEST(Judge, SlowerMeansConfidentAndBeyondTheThreshold) {
  EXPECT_EQ(judge_one(kSteady, scaled(kSteady, 1.1)).verdict, Verdict::kSlower);
  EXPECT_NEAR(judge_one(kSteady, scaled(kSteady, 1.1)).ratio, 1.1, 1e-12);
  EXPECT_EQ(judge_one(kSteady, scaled(kSteady, 1.03)).verdict, Verdict::kSame);
  EXPECT_EQ(judge_one(kSteady, scaled(kSteady, 0.9)).verdict, Verdict::kFaster);
}

TEST(Judge, TooNoisyIsUnsureAndSaysWhatWouldDecide) {
  const std::vector<double> noisy{100, 104, 96.5, 102.5, 97.5};
  for (const double factor : {1.0, 1.06}) {
    const Judged judged = judge_one(noisy, scaled(noisy, factor));
    EXPECT_EQ(judged.verdict, Verdict::kUnsure);
    EXPECT_FALSE(judged.fails);
    EXPECT_THAT(note_of(judged), HasSubstr("processes a side would decide"));
  }
  EXPECT_TRUE(judge_one(noisy, noisy, {{{.fail_on_unsure = true}}}).fails);
}

TEST(Judge, TheAdvisedProcessesProveASlowdownAmongManyNoisyBenchmarks) {
  const auto judged_with = [](size_t processes) {
    std::vector<double> noisy(processes);
    for (size_t i = 0; i < processes; ++i) noisy[i] = i % 2 == 0 ? 92 : 108;
    std::map<std::string, std::vector<double>> base;
    for (int i = 0; i < 200; ++i) base[std::to_string(i)] = noisy;
    auto changed = base;
    changed["0"] = scaled(noisy, 1.25);
    return find(compare(run_of(base), run_of(changed), {}), "0");
  };
  const Judged few = judged_with(5);
  const auto advice = std::ranges::find(few.reasons, &why::kNeedsProcesses, &Reason::code);
  ASSERT_NE(advice, few.reasons.end());
  EXPECT_EQ(judged_with(static_cast<size_t>(advice->first)).verdict, Verdict::kSlower);
  EXPECT_LT(advice->first, 30);
}

TEST(Judge, OneProcessASideStillGetsAVerdictMarkedWeak) {
  EXPECT_EQ(judge_one({100}, {101}).verdict, Verdict::kSame);
  const Comparison comparison = compare(run_of({{"a", {100}}}), run_of({{"a", {110}}}), {});
  EXPECT_TRUE(comparison.fails());
  EXPECT_THAT(evidence_of(comparison), HasSubstr("Weak evidence"));
}

TEST(Judge, TheFloorAndWarnOnlyHoldBackAFailure) {
  EXPECT_EQ(judge_one(kSteady, scaled(kSteady, 1.1), {{{.floor_ns = 20}}}).verdict, Verdict::kSame);
  const Judged warned = judge_one(kSteady, scaled(kSteady, 1.1), {{{.warn_only = true}}});
  EXPECT_EQ(warned.verdict, Verdict::kSlower);
  EXPECT_FALSE(warned.fails);
}

TEST(Judge, ARateThatFallsAndACounterThatLeavesZeroAreRegressions) {
  EXPECT_EQ(judge_one(kSteady, scaled(kSteady, 0.9), {.metric = {"rate", true}}).verdict,
            Verdict::kSlower);
  EXPECT_EQ(judge_one({0}, {4096}, {.metric = {"workspace_bytes"}}).verdict, Verdict::kSlower);
  EXPECT_EQ(judge_one({0}, {0}, {.metric = {"workspace_bytes"}}).verdict, Verdict::kSame);
  EXPECT_EQ(judge_one({0}, {5}).verdict, Verdict::kUnsure);
}

TEST(Judge, WhatDidNotRunIsNeverUnchanged) {
  using enum Status;
  struct Example {
    std::optional<Status> base, changed;
    Verdict verdict;
    bool fails, fails_gate;
  };
  for (const Example& example :
       std::vector<Example>{{kMeasured, kFailed, Verdict::kFailed, true, true},
                            {{}, kFailed, Verdict::kFailed, true, true},
                            {kFailed, kFailed, Verdict::kFailed, false, true},
                            {kMeasured, kNoGpu, Verdict::kSkipped, true, true},
                            {kMeasured, kSkipped, Verdict::kSkipped, true, true},
                            {kSkipped, kSkipped, Verdict::kSkipped, false, false},
                            {kFailed, kMeasured, Verdict::kAdded, false, false},
                            {{}, kMeasured, Verdict::kAdded, false, false},
                            {kMeasured, {}, Verdict::kRemoved, false, false}}) {
    const auto with = [](std::optional<Status> status) {
      auto made = run_of({{"other", {1}}});
      if (status)
        made.processes[0].measurements.push_back(
            {.name = "a", .status = *status, .value = status == kMeasured ? 1 : NAN});
      return made;
    };
    const Judged judged = find(compare(with(example.base), with(example.changed), {}), "a");
    EXPECT_EQ(judged.verdict, example.verdict);
    EXPECT_EQ(judged.fails, example.fails);
    auto gated = with(example.changed);
    gated.processes[0].context[keys::kGate] = "1";
    EXPECT_EQ(compare(with(example.base), gated, {}).fails(), example.fails_gate);
  }
}

TEST(Judge, OneBadProcessErasesNoGoodOnes) {
  auto flaky = run_of({{"a", kSteady}});
  flaky.processes[1].measurements[0] = {.name = "a", .status = Status::kFailed, .message = "once"};
  auto slower = run_of({{"a", scaled(kSteady, 100)}});
  const Judged judged = find(compare(flaky, slower, {}), "a");
  EXPECT_EQ(judged.verdict, Verdict::kSlower);
  EXPECT_THAT(note_of(judged), HasSubstr("failed in the base: once"));
  slower.processes[1] = flaky.processes[1];
  EXPECT_EQ(compare(flaky, slower, {}).summary(), "FAIL: 1 slower");
  EXPECT_EQ(compare(flaky, flaky, {}).summary(), "PASS: 1 failed");
  slower.processes = {flaky.processes[1]};
  EXPECT_EQ(compare(flaky, slower, {}).summary(), "FAIL: 1 failed");
}

TEST(Judge, WhatCannotBeWeighedIsNoPass) {
  EXPECT_TRUE(judge_one({5}, {0}).open);
  const auto whole = run_of({{"a", {1}}, {"b", {1}}});
  EXPECT_EQ(compare(whole, run_of({{"a", {1}}, {"b", {NAN}}}), {.metric = {"x"}}).summary(),
            "INCONCLUSIVE: 1 unsure, 1 same");
  auto cut_short = run_of({{"a", {1}}});
  cut_short.processes[0].finished = false;
  EXPECT_EQ(compare(cut_short, whole, {}).summary(), "INCONCLUSIVE: 1 added, 1 same");
  EXPECT_EQ(compare(cut_short, cut_short, {}).conclusion(), Conclusion::kInconclusive);
}

TEST(Judge, HeldAndUnheldTimesAreKeptApart) {
  const auto on = [](const std::vector<double>& values, size_t unheld) {
    auto made = run_of({{"a", values}});
    for (size_t i = 0; i < values.size(); ++i)
      made.processes[i].measurements[0].clock = i < unheld ? "device, unheld" : "device";
    return made;
  };
  EXPECT_EQ(compare(on(kSteady, 0), on(scaled(kSteady, 2), 5), {}).summary(),
            "INCONCLUSIVE: 1 unsure");
  EXPECT_EQ(compare(on(scaled(kSteady, 2), 5), on(kSteady, 0), {}).summary(),
            "INCONCLUSIVE: 1 unsure");
  EXPECT_EQ(compare(on({900, 100, 100, 100}, 1), on(scaled(kSteady, 1.2), 0), {}).summary(),
            "FAIL: 1 slower");
}

TEST(Judge, WhatIsLeftOutForItsClockIsNoPassIfItIsWorse) {
  const auto unheld_after_one = [](double time) {
    auto made = run_of({{"a", {100, time, time, time, time}}});
    for (Process& process : made.processes)
      process.measurements[0].clock =
          process.measurements[0].value == 100 ? "device" : "device, unheld";
    return made;
  };
  EXPECT_EQ(compare(unheld_after_one(100), unheld_after_one(1000), {}).conclusion(),
            Conclusion::kInconclusive);
  EXPECT_EQ(compare(unheld_after_one(100), unheld_after_one(101), {}).conclusion(),
            Conclusion::kPass);
}

TEST(Judge, SomeProcessesFarWorseAreNoPass) {
  for (const auto& changed : {std::vector<double>{100, 1000, 1000, 1000, 100},
                              {100, 100, 1000, 100, 100},
                              {100, 140, 100, 140, 100}})
    EXPECT_TRUE(judge_one(kSteady, changed).open) << ::testing::PrintToString(changed);
}

TEST(Judge, OneWorseProcessOnEitherSideHidesNoSlowdown) {
  for (const double odd : {140, 200, 10'000}) {
    EXPECT_TRUE(judge_one(kSteady, {115, 115.2, odd, 114.9, 115.1}).fails) << odd;
    EXPECT_TRUE(judge_one({100, 100.2, 2 * odd, 99.9, 100.1}, scaled(kSteady, 1.15)).fails) << odd;
  }
}

TEST(Judge, NoisyRepetitionsDoNotExcuseTenTimesTheTime) {
  const auto noisy = [](double time) {
    auto made = run_of({{"a", {time}}});
    made.processes[0].measurements[0].noise = 0.5;
    made.processes[0].measurements[0].repetitions = 10;
    return made;
  };
  EXPECT_EQ(compare(noisy(1), noisy(10), {}).conclusion(), Conclusion::kFail);
  EXPECT_EQ(compare(noisy(1), noisy(2), {}).conclusion(), Conclusion::kInconclusive);
}

TEST(Judge, HugeNumbersAreWrittenOutAndAnIntervalThatSaysNothingIsInWords) {
  EXPECT_EQ(format_change(4300), "4,300x");
  EXPECT_EQ(format_change(1.02e-5), "0.0000102x");
  const Comparison comparison =
      compare(run_of({{"a", {1, 1e3, 1e6}}}), run_of({{"a", {1e6, 1, 1e3}}}), {});
  EXPECT_EQ(format_interval(comparison.benchmarks.at(0)), "too wide to say");
  EXPECT_THAT(caveats_of(comparison).at(0), HasSubstr("a slowdown of any size in a"));
}

TEST(Judge, APassSaysWhatItCouldHaveMissed) {
  const std::vector<double> noisy{100, 120, 85, 110, 90};
  auto changed = run_of({{"a", kSteady}, {"b", kSteady}, {"noisy", noisy}});
  changed.processes[0].measurements.push_back({.name = "skips", .status = Status::kSkipped});
  const Comparison comparison = compare(
      run_of({{"a", kSteady}, {"b", kSteady}, {"noisy", noisy}, {"gone", {1}}, {"skips", {1}}}),
      changed, {});
  EXPECT_THAT(caveats_of(comparison),
              ElementsAre("It could have missed a slowdown of up to " +
                              format_change(find(comparison, "noisy").high) +
                              " in noisy; in half of the benchmarks, of up to +5.0%.",
                          "Compared 3 of 5; 1 vanished and 1 newly skipped."));
}

TEST(Judge, AChangeThatRoundsToNothingHasNoMinus) {
  EXPECT_EQ(format_change(0.9999), "+0.0%");
  EXPECT_EQ(format_change(0.999), "-0.1%");
}

TEST(Judge, ARuleThatMatchesNothingWarnsUnlessItIsOptional) {
  const auto base = run_of({{"g-fp16", {1}}, {"g-fp32", {1}}});
  const Comparison comparison =
      compare(base, run_of({{"g-fp16", {1}}, {"g-fp32", {3}}}),
              {parse_policy("[[rule]]\nmatch = '-fp16'\nwarn_only = true\n[[rule]]\nmatch = "
                            "'all'\n[[rule]]\nmatch = 'rare'\noptional = true",
                            "p")});
  EXPECT_TRUE(comparison.fails());
  EXPECT_THAT(comparison.warnings, ElementsAre("the policy's rule 'all' matches no benchmark"));
}

TEST(Judge, ThreadedTimesAcrossGoogleBenchmark190Warn) {
  const auto from = [](const char* version, const char* name) {
    auto made = run_of({{name, {1}}});
    made.processes[0].context["library_version"] = version;
    return made;
  };
  EXPECT_THAT(compare(from("v1.8.5", "a/threads:8"), from("v1.10.0", "a/threads:8"), {}).warnings,
              ElementsAre(HasSubstr("1.9.0")));
  EXPECT_THAT(compare(from("v1.8.5", "a/threads:1"), from("v1.9.0", "a/threads:1"), {}).warnings,
              ElementsAre());
  EXPECT_THAT(compare(from("v1.9.0", "a/threads:8"), from("v1.9.4", "a/threads:8"), {}).warnings,
              ElementsAre());
}

TEST(Judge, ARunThatWasCutShortCannotPass) {
  auto cut_short = run_of({{"a", {1}}});
  cut_short.processes[0].finished = false;
  const Comparison comparison = compare(run_of({{"a", {1}}, {"b", {1}}}), cut_short, {});
  EXPECT_TRUE(find(comparison, "b").fails);
  EXPECT_THAT(comparison.warnings, ElementsAre(HasSubstr("cut short")));
}

TEST(Judge, NothingInCommonIsAnError) {
  EXPECT_THAT([] { compare(run_of({{"a", {1}}}), run_of({{"b", {1}}}), {}); },
              fails_with("no benchmark's name in common"));
}

TEST(Judge, SwappingTheSidesInvertsTheVerdict) {
  EXPECT_TRUE(rc::check([] {
    const auto side = [] {
      std::vector<double> values(*rc::gen::resize(100, rc::gen::inRange(1, 8)));
      const int level = *rc::gen::resize(100, rc::gen::inRange(900, 1100));
      for (double& value : values) value = level + *rc::gen::inRange(0, 60);
      return values;
    };
    const auto one = side();
    const auto other = side();
    const Judged forward = judge_one(one, other);
    const Judged backward = judge_one(other, one);
    RC_ASSERT(forward.low < forward.ratio && forward.ratio < forward.high);
    RC_ASSERT(std::abs(forward.low * backward.high - 1) < 1e-9);
    RC_ASSERT((forward.verdict == Verdict::kSlower) == (backward.verdict == Verdict::kFaster));
    RC_ASSERT((forward.verdict == Verdict::kSame) == (backward.verdict == Verdict::kSame));
  }));
}

}  // namespace
}  // namespace warpwatch::test
