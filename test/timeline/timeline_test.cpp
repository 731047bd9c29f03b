#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "test/program.h"
#include "test/timeline/script.h"

namespace warpwatch::timeline {
namespace {

using Parts = std::map<std::string, double>;

// Those that took time, in microseconds.
Parts parts_of(const WallAccount& account) {
  Parts parts{{"busy", account.busy_ns / 1000}};
  for (const auto& [cause, part] : account.idle) {
    if (part.ns > 0) parts[cause] = part.ns / 1000;
  }
  return parts;
}

Script in_region(int steps, const std::function<void(Script&)>& step) {
  Script script;
  script.spend(1000);
  script.open();
  for (int i = 0; i < steps; ++i) step(script);
  script.wait();
  script.close();
  return script;
}

TEST(Timeline, IdleTimeGoesToWhatTheHostWasDoing) {
  const Wall wall = in_region(1, [](Script& script) {
                      script.call(Activity::kAllocation, "cudaMalloc", 40);
                      script.spend(7);
                      script.launch(1, 100, 0, 2);
                      // The kernel hides some of it.
                      script.call(Activity::kCall, "cudaDeviceGetAttribute", 300);
                      script.call(Activity::kObserver, "", 1000);
                    }).wall();
  EXPECT_EQ(parts_of(wall.step), (Parts{{"busy", 100},
                                        {"allocation/cudaMalloc", 40},
                                        {"own_code", 7},
                                        {"launching", 5},
                                        {"queued", 2},
                                        {"call/cudaDeviceGetAttribute", 198}}));
  EXPECT_EQ(wall.kind, Steps::kNone);
  EXPECT_THAT(wall.step.counts, ::testing::ElementsAre(1, 1, 0, 1, 0));
}

TEST(Timeline, AWaitIsAtFaultForAsLongAsItKeptTheHost) {
  const Wall wall = in_region(1, [](Script& script) {
                      script.launch(1, 30);
                      script.wait();
                      script.spend(100);
                      script.launch(2, 10);
                    }).wall();
  EXPECT_EQ(parts_of(wall.step),
            (Parts{{"busy", 40}, {"launching", 10}, {"after_wait", 30}, {"own_code", 70}}));
}

TEST(Timeline, OverlapIsTheSumLessTheBusyTime) {
  const Wall wall = in_region(1, [](Script& script) {
                      script.launch(1, 100, 0);
                      script.launch(2, 100, 1);
                    }).wall();
  EXPECT_EQ(wall.step.summed_ns, 200'000);
  EXPECT_EQ(wall.step.busy_ns, 105'000);
}

TEST(Timeline, ALibrarysCallHasTheTimeOfThoseInItAndABystanderHasNone) {
  Script script = in_region(1, [](Script& each) {
    each.spans.push_back({Activity::kPlan, each.now, each.now + 90'000, "cufftPlan1d"});
    each.spans.back().origin = 3;
    each.call(Activity::kAllocation, "cudaMalloc", 40);
    each.spans.back().is_nested = true;
    each.spend(60);
    each.launch(1, 10);
  });
  script.spans.push_back(
      {.activity = Activity::kLoad, .end = script.now, .function = "other", .thread = 1});
  const WallAccount account = script.wall().step;
  EXPECT_EQ(parts_of(account),
            (Parts{{"busy", 10}, {"plan/cufftPlan1d", 90}, {"own_code", 10}, {"launching", 5}}));
  EXPECT_EQ(account.counts[kAllocations], 1);
  EXPECT_EQ(account.idle.at("plan/cufftPlan1d").origins, (Parts{{"origin 3", 1}}));
}

TEST(Timeline, ARangeLastsUntilItsWorkIsDoneAndEachPhaseHasItsOwn) {
  Script script;
  script.launch(9, 5000);
  for (int step = 0; step < 4; ++step) {
    for (const uint32_t phase : {0, 1, 1}) {
      script.open(phase);
      script.launch(phase + 1, phase == 0 ? 700 : 200);
      script.close(phase);
    }
  }
  const auto phases = script.phases();
  EXPECT_EQ(parts_of(phases.at(0).wall.step), (Parts{{"busy", 700}}));
  EXPECT_EQ(parts_of(phases.at(1).wall.step), (Parts{{"busy", 200}}));
  EXPECT_EQ(phases.at(0).wall.steps, 4);
  EXPECT_EQ(phases.at(1).wall.steps, 8);
  EXPECT_EQ(phases.at(1).wall.kind, Steps::kMarked);
}

Script unmarked(int steps) {
  Script script;
  script.call(Activity::kLoad, "cuInit", 200'000);
  script.launch(9, 10);
  for (int step = 0; step < steps; ++step) {
    script.spend(step == 0 ? 50'000 : 985);
    for (const uint32_t kernel : {1, 2, 3}) script.launch(kernel, 1);
  }
  return script;
}

TEST(Timeline, WithoutMarksStartUpIsSetApartAndRunsOfAnyLengthAgree) {
  for (const auto& [steps, most_spans] :
       {std::pair{10, 1000}, {11, 1000}, {3000, 1000}, {20'000, 50'000}}) {
    const PhaseSummary summary = unmarked(steps).phases(most_spans).at(0);
    EXPECT_EQ(summary.wall.steps, steps);
    EXPECT_EQ(summary.wall.warm_up_steps, 1);
    EXPECT_NEAR(summary.wall.step.total_ns(), 1e6, 1e-3);
    EXPECT_NEAR(summary.wall.steady_ns, 1e6, 1e-3);
    EXPECT_EQ(summary.wall.step.counts[kLaunches], 3);
    EXPECT_NEAR(summary.set_apart_ns, 250'021'000, 1);
  }
}

TEST(Timeline, CopiesAreTheStepsOnlyIfNoRealLoopFollows) {
  const auto steps_found = [](int copies, int steps) {
    Script script;
    for (int i = 0; i < copies; ++i) {
      script.launch(1, 20);
      script.spans.back().activity = Activity::kPageableCopy;
      script.wait();
    }
    for (int i = 0; i < steps; ++i) {
      for (uint32_t kernel = 2; kernel < 8; ++kernel) script.launch(kernel, 100);
      script.wait();
    }
    return script.wall().steps;
  };
  for (const int copies : {16, 150, 300}) EXPECT_EQ(steps_found(copies, 30), 30);
  for (const int steps : {0, 1, 3}) EXPECT_EQ(steps_found(300, steps), 300);
}

TEST(Timeline, AFirstCallCountsInARegionOfNothingButSteps) {
  bool is_first = true;
  const Wall wall = in_region(10, [&](Script& script) {
                      script.call(Activity::kLibrary, "cudnnConvolutionForward",
                                  std::exchange(is_first, false) ? 30'000 : 0);
                      script.launch(1, 1);
                    }).wall();
  EXPECT_EQ(wall.steps, 10);
  EXPECT_EQ(wall.step.idle.at("library/cudnnConvolutionForward").ns, 3e6);
}

TEST(Timeline, WhatRepeatsInALibrarysCallIsNoStep) {
  for (const int calls : {1, 7}) {
    const Wall wall = in_region(calls, [](Script& script) {
                        const size_t call = script.spans.size();
                        script.call(Activity::kLibrary, "cudnnConvolutionForward", 30'000);
                        for (uint32_t i = 0; i < 100; ++i) {
                          script.launch(i == 0 ? 9 : 1 + i % 3, 1);
                          script.spans.end()[-2].is_nested = true;
                        }
                        script.spans[call].end = script.now;
                      }).wall();
    EXPECT_EQ(wall.steps, calls);
    EXPECT_GT(wall.step.total_ns(), 30e6);
  }
}

TEST(Timeline, TheTypicalStepIsThatOfTheMedianTime) {
  int step = 0;
  const Wall wall = in_region(9, [&](Script& script) {
                      script.spend(100 * (step++ * 4 % 9));
                      script.launch(1, 30);
                      script.wait();
                    }).wall();
  ASSERT_NE(wall.typical, nullptr);
  EXPECT_EQ(wall.typical->ns, 435'000);
  using Spans = std::vector<std::array<int64_t, 3>>;
  EXPECT_EQ(wall.typical->work, (Spans{{405'000, 30'000, 1}}));
  EXPECT_EQ(wall.typical->calls, (Spans{{400'000, 5000, 0}, {405'000, 30'000, 2}}));
  EXPECT_EQ(wall.typical->names[2], "wait/cudaDeviceSynchronize");
}

TEST(Timeline, AStallInEveryFifthStepIsInTheSteadyMeanAndASlowSpellIsNot) {
  const auto steps_with = [](const std::function<bool(int)>& is_slow) {
    int step = 0;
    return in_region(100,
                     [&](Script& script) {
                       script.spend(is_slow(step++) ? 2995 : 995);
                       script.launch(1, 1);
                     })
        .wall();
  };
  const Wall stalls = steps_with([](int step) { return step % 5 == 4; });
  EXPECT_EQ(stalls.steady_ns, 1e6);
  EXPECT_EQ(stalls.steady_mean_ns, 1.4e6);
  EXPECT_EQ(steps_with([](int step) { return step >= 30 && step < 70; }).steady_mean_ns, 1e6);
}

// Any calls and launches on three streams, with ranges at any place.
Script any_script(bool has_marks) {
  Script script;
  bool is_open = false;
  const auto moves = *rc::gen::scale(
      4, rc::gen::container<std::vector<std::pair<int, int>>>(rc::gen::resize(
             100, rc::gen::pair(rc::gen::inRange(0, 12), rc::gen::inRange(1, 60)))));
  for (const auto& [move, time] : moves) {
    if (move < 6) script.launch(move % 4, time, move % 3, time % 3);
    if (move == 6) script.wait();
    if (move == 7) script.call(Activity::kRelease, "cudaFree", time);
    if (move == 8) script.call(Activity::kCall, "cudaMemGetInfo", time);
    if (move == 9 || move == 10) script.spend(time);
    if (move != 11 || !has_marks) continue;
    std::exchange(is_open, !is_open) ? script.close() : script.open();
    script.spend(1);
  }
  script.launch(1, 1);
  return script;
}

// By looking at each microsecond.
double busy_in(const Script& script) {
  std::vector<bool> is_busy(script.all_done() / Script::kMicrosecond);
  for (const Span& span : script.spans) {
    for (Time time = span.start; span.is_work() && time < span.end; time += Script::kMicrosecond)
      is_busy[time / Script::kMicrosecond] = true;
  }
  return static_cast<double>(std::ranges::count(is_busy, true) * Script::kMicrosecond);
}

RC_GTEST_PROP(Timeline, ThePartsAddUpToTheRun, ()) {
  const Script script = any_script(false);
  const PhaseSummary summary = script.phases().at(0);
  const Wall& wall = summary.wall;
  RC_ASSERT(wall.whole.total_ns() == static_cast<double>(script.all_done()));
  RC_ASSERT(wall.whole.busy_ns == busy_in(script));
  RC_ASSERT(summary.set_apart_ns > -1);
  for (const auto& [cause, part] : wall.step.idle) RC_ASSERT(part.ns >= 0);
}

RC_GTEST_PROP(Timeline, LittleMemoryLosesNoTimeAndNoCount, (bool has_marks)) {
  const Script script = any_script(has_marks);
  const auto at_once = script.phases();
  const auto in_batches = script.phases(*rc::gen::inRange(16, 64));
  RC_ASSERT(at_once.size() == in_batches.size());
  for (const auto& [phase, summary] : at_once) {
    const WallAccount& whole = in_batches.at(phase).wall.whole;
    RC_ASSERT(whole.total_ns() == summary.wall.whole.total_ns());
    RC_ASSERT(whole.summed_ns == summary.wall.whole.summed_ns);
    RC_ASSERT(whole.counts == summary.wall.whole.counts);
  }
}

RC_GTEST_PROP(Timeline, TheOrderOfTheSpansDoesNotMatter, (bool has_marks, unsigned seed)) {
  Script script = any_script(has_marks);
  const auto in_order = script.phases();
  std::ranges::shuffle(script.spans, std::mt19937(seed));
  for (const auto& [phase, summary] : in_order)
    RC_ASSERT(parts_of(script.phases().at(phase).wall.whole) == parts_of(summary.wall.whole));
}

}  // namespace
}  // namespace warpwatch::timeline
