#include "command/history/history.h"

#include <random>

#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

using ::testing::IsEmpty;

// Of one benchmark, whose processes differ by a third of a percent.
BenchmarkHistory history_of(const std::vector<double>& times, size_t processes = 5) {
  std::mt19937 engine(1);
  Track track;
  for (const double time : times) {
    std::vector<double> values(processes, time);
    for (double& value : values) value *= std::lognormal_distribution(0.0, 0.003)(engine);
    track.runs.push_back(run_of({{"a", values}}));
  }
  return judge_history(track, {}).at(0);
}

std::vector<size_t> shifted_runs(const std::vector<double>& times, size_t processes = 5) {
  std::vector<size_t> runs;
  for (const Shift& shift : history_of(times, processes).shifts) runs.push_back(shift.run);
  return runs;
}

TEST(History, MarksEachStep) {
  EXPECT_THAT(shifted_runs({100, 101, 120}), ElementsAre(2));
  EXPECT_THAT(shifted_runs({100, NAN, 100, 120, 121, 120, 100, 99}), ElementsAre(3, 6));
  EXPECT_THAT(shifted_runs({100, 100, 120, 120, 144, 144}), ElementsAre(2, 4));
  EXPECT_THAT(shifted_runs({100, 100, 100, 103, 103, 103}), IsEmpty());
  std::vector<double> mended(30, 100);
  std::fill_n(mended.begin() + 10, 3, 150);
  EXPECT_THAT(shifted_runs(mended), ElementsAre(10, 13));
}

TEST(History, ABlipIsNoShiftUnlessItIsTheLatestRun) {
  EXPECT_THAT(shifted_runs({100, 100, 150, 100, 100, 100, 100, 100, 100, 130}), ElementsAre(9));
}

TEST(History, OneProcessApartIsNewsOnlyIfItIsTheLatestAndSlower) {
  EXPECT_THAT(shifted_runs({125, 100, 100}, 1), IsEmpty());
  EXPECT_THAT(shifted_runs({80, 100, 100}, 1), IsEmpty());
  EXPECT_THAT(shifted_runs({80, 106, 98}, 1), IsEmpty());
  EXPECT_THAT(shifted_runs({100, 100, 80}, 1), IsEmpty());
  EXPECT_THAT(shifted_runs({100, 100, 125}, 1), ElementsAre(2));
  EXPECT_THAT(shifted_runs({200, 100, 100}, 1), ElementsAre(1));
}

TEST(History, AHostCallNearTheSizeOfTheCacheNeedsALargerStep) {
  const auto shifts = [](double bytes) {
    Track track;
    for (const double time : {100, 100, 100, 250, 250, 250}) {
      Measurement& call =
          track.runs.emplace_back(run_of({{"a", {time}}})).processes[0].measurements[0];
      call.timing = Timing::kHost;
      call.bytes = bytes;
    }
    return judge_history(track, {}).at(0).shifts.size();
  };
  EXPECT_EQ(shifts(0), 1);
  EXPECT_EQ(shifts(3e6), 0);
  EXPECT_EQ(shifts(100e6), 1);
}

TEST(History, StallsAreNotMarkedOnARunWhoseMedianOnlyFell) {
  Track track;
  for (const auto& [time, mean] :
       {std::pair(100, 100), {100, 100}, {100, 900}, {80, 900}, {80, 900}}) {
    for (Process& process :
         track.runs.emplace_back(run_of({{"a", std::vector<double>(10, time)}})).processes) {
      Measurement& call = process.measurements[0];
      call.timing = Timing::kHost;
      call.steady_ns = time;
      call.mean_ns = mean;
    }
  }
  EXPECT_THAT(judge_history(track, {}).at(0).shifts, IsEmpty());
}

TEST(History, ALevelThatHasComeAndGoneNeedsTenProcesses) {
  EXPECT_THAT(shifted_runs({100, 100, 130, 100, 100, 100, 100, 100, 100, 130}), IsEmpty());
  EXPECT_THAT(shifted_runs({100, 100, 130, 100, 100, 100, 100, 100, 100, 130, 130}),
              ElementsAre(9));
}

TEST(History, OldBlipsDoNotEraseALastingShift) {
  for (const size_t processes : {1, 5}) {
    for (const double later : {110, 150, 200}) {
      std::vector<double> times(30, later);
      std::fill_n(times.begin(), 15, 100);
      for (const size_t blip : {3, 6, 9, 12}) times[blip] = 150;
      EXPECT_THAT(shifted_runs(times, processes), ElementsAre(15)) << later << " " << processes;
    }
  }
}

TEST(History, FindsACreepThatNoSingleGateWouldCatch) {
  for (const double step : {1.01, 1.04}) {
    std::vector<double> times{100};
    while (times.size() < 12) times.push_back(times.back() * step);
    const BenchmarkHistory history = history_of(times);
    ASSERT_THAT(history.shifts, ::testing::Not(IsEmpty()));
    // What is marked, and what may be left after it, cover the whole.
    double covered = std::fmax(history.could_miss, 1);
    for (const Shift& shift : history.shifts) covered *= shift.ratio;
    EXPECT_GT(covered, 0.9 * times.back() / 100);
    EXPECT_TRUE(history.shifts[0].gradual);
  }
}

TEST(History, WhatItDoesNotMarkIsWithinWhatItCouldHaveMissed) {
  std::mt19937 engine(1);
  int unmarked = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const double step = std::uniform_real_distribution(1.0, 1.4)(engine);
    std::vector<double> times(3 + engine() % 8, 100);
    for (size_t run = 1 + engine() % (times.size() - 1); run < times.size(); ++run)
      times[run] *= step;
    const BenchmarkHistory history = history_of(times, 1);
    if (!history.shifts.empty()) continue;
    ++unmarked;
    EXPECT_GE(history.could_miss, step);
  }
  EXPECT_GT(unmarked, 10);
}

TEST(History, SeldomMarksNoise) {
  std::mt19937 engine(1);
  std::lognormal_distribution noise(0.0, 0.03);
  int marked = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<double> values(20);
    for (double& value : values) value = noise(engine);
    marked += shifted_runs(values, 1).empty() ? 0 : 1;
  }
  EXPECT_LE(marked, 25);
}

}  // namespace
}  // namespace warpwatch::test
