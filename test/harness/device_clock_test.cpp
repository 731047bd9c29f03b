#include "harness/clocks/device_clock.h"

#include <deque>
#include <random>

#include "test/program.h"

namespace warpwatch::test {
namespace {

struct FakeRig : Rig {
  std::vector<std::string> steps;
  std::string failing;
  double reading = 2e-6;
  int timeouts = 0;  // How many of the next holds time out.
  bool timed_out = false;
  bool holding = false;
  std::deque<double> megahertz;  // The next readings, of which the last stays.
  int clock_readings = 0;

  void step(const std::string& name) {
    if (name == failing) throw CallFailed(name);
    steps.push_back(name);
  }
  void flush(Flush /*how*/) override { step("flush"); }
  void hold() override {
    step("hold");
    holding = true;
    timed_out = timeouts-- > 0;
  }
  void record_start() override { step("start"); }
  void record_stop() override { step("stop"); }
  void release() noexcept override {
    steps.emplace_back("release");
    holding = false;
  }
  double elapsed_seconds() override {
    step("wait");
    return reading;
  }
  [[nodiscard]] bool hold_timed_out() const override { return timed_out; }
  double sm_clock_mhz() override {
    ++clock_readings;
    const double next = megahertz.front();
    if (megahertz.size() > 1) megahertz.pop_front();
    return next;
  }
};

struct DeviceClockTest : ::testing::Test {
  FakeRig rig;
  DeviceClock clock{rig, Flush::kRead, [] {}};

  double sample() {
    rig.steps.clear();
    return clock.sample([&] { rig.step("call"); }, [&] { rig.step("before"); }).seconds;
  }
};

TEST_F(DeviceClockTest, QueuesEverythingBeforeReleasing) {
  sample();
  EXPECT_THAT(rig.steps,
              ElementsAre("before", "flush", "hold", "start", "call", "stop", "release", "wait"));
}

TEST_F(DeviceClockTest, ReleasesWhicheverStepFails) {
  for (const char* step : {"before", "flush", "hold", "start", "call", "stop", "wait"}) {
    rig.failing = step;
    EXPECT_THROW(sample(), CallFailed) << step;
    EXPECT_FALSE(rig.holding) << step;
  }
}

TEST_F(DeviceClockTest, TakesOffTheConstantButNeverReachesZero) {
  rig.reading = 12e-6;
  EXPECT_NEAR(sample(), 10e-6, 1e-15);
  rig.reading = 1.9e-6;
  EXPECT_EQ(
      sample_until({.exact_samples = 5}, clock.source([&] { return Sample{sample()}; })).median,
      DeviceClock::kResolution);
}

TEST_F(DeviceClockTest, WaitsForALowClockToComeBackButOnlyOnceForOneThatStaysLow) {
  const auto readings_of = [&](std::deque<double> megahertz) {
    rig.megahertz = std::move(megahertz);
    rig.clock_readings = 0;
    clock.await_usual_clock();
    return rig.clock_readings;
  };
  EXPECT_EQ(readings_of({1980}), 1);
  EXPECT_EQ(readings_of({1950}), 1);
  EXPECT_EQ(readings_of({1700, 1920, 1965}), 3);
  EXPECT_GT(readings_of({1500}), 1);
  EXPECT_EQ(readings_of({1500}), 1);
  EXPECT_EQ(readings_of({1980}), 1);
  EXPECT_EQ(readings_of({1500, 1980}), 2);
}

TEST_F(DeviceClockTest, FollowsAConstantThatMoves) {
  rig.reading = 2.2e-6;
  clock.calibrate_again();
  EXPECT_NEAR(sample(), 0, 1e-15);
}

// Events that count in steps, at a phase that changes from sample to sample.
struct SteppedRig final : FakeRig {
  explicit SteppedRig(double step_seconds) : tick(step_seconds) {}

  double elapsed_seconds() override {
    steps.clear();
    return std::floor(std::uniform_real_distribution()(engine) + (2.7e-6 + work) / tick) * tick;
  }

  double tick;
  double work = 0;
  std::mt19937 engine{1};
};

TEST(DeviceClock, FindsTheStepOfItsEvents) {
  for (const double step : {32e-9, 1.024e-6}) {
    SteppedRig rig(step);
    EXPECT_NEAR(DeviceClock(rig, Flush::kRead, [] {}).step_seconds(), step, 1e-12);
  }
}

TEST(DeviceClock, AStepOfAMicrosecondPinsNoEstimate) {
  SteppedRig rig(1.024e-6);
  DeviceClock clock(rig, Flush::kRead, [&] { rig.work = 0; });
  for (const double truth : {1.5e-6, 9.95e-6, 10.2e-6, 10.6e-6, 11.0e-6}) {
    clock.calibrate_again();
    const Estimate estimate =
        sample_until({.exact_samples = 400},
                     clock.source([&] { return clock.sample([&] { rig.work = truth; }); }));
    EXPECT_NEAR(estimate.median, truth, 0.1e-6);
    EXPECT_GT(estimate.precision * truth, 7e-9);
  }
}

TEST_F(DeviceClockTest, RetriesAfterOneTimeout) {
  rig.timeouts = 1;
  sample();
  EXPECT_TRUE(clock.held());
  EXPECT_EQ(std::ranges::count(rig.steps, "hold"), 2);
}

TEST_F(DeviceClockTest, TimesABlockingCallUnheldUntilTheNextJob) {
  rig.timeouts = 1000;
  sample();
  sample();
  EXPECT_FALSE(clock.held());
  EXPECT_THAT(rig.steps, ElementsAre("before", "flush", "start", "call", "stop", "wait"));
  clock.start_job();
  EXPECT_TRUE(clock.held());
}

TEST(DeviceClock, NeverHoldsWhereEveryLaunchBlocks) {
  FakeRig rig;
  rig.timeouts = 1000;
  DeviceClock clock(rig, Flush::kRead, [] {});
  clock.start_job();
  EXPECT_FALSE(clock.held());
  EXPECT_EQ(std::ranges::count(rig.steps, "hold"), 2);
}

}  // namespace
}  // namespace warpwatch::test
