#include "support/host_speed.h"

#include <sched.h>

#include <thread>

#include "support/cores.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

// A call of 10 us and a loop of 3 us, which take `slowness` times as long on a core at a time.
struct FakeHost {
  std::function<double(int core, double now)> slowness = [](int, double) { return 1; };
  int cores = 1;
  int core = 0, moves = 0, loops = 0;
  double now = 0, fastest_loop = 0;
  size_t samples = 0;

  HostSpeedLog start() {
    const auto time_loop = [this] {
      ++loops;
      return 3e-6 * slowness(core, now);
    };
    const auto leave_core = [this] {
      core = (core + 1) % cores;
      return cores > 1 && ++moves > 0;
    };
    return {{[this] { return now; }, time_loop, leave_core}, fastest_loop};
  }

  void sample_for(HostSpeedLog& log, double seconds) {
    for (const double end = now + seconds; now < end; ++samples) {
      const double call = 10e-6 * slowness(core, now);
      now += call;
      log.add(call);
    }
  }

  HostTimes times() {
    HostSpeedLog log = start();
    sample_for(log, 0.05);
    return log.summarise(samples);
  }
};

TEST(HostSpeed, AShortQuietSpellIsEnough) {
  for (const double from : {0.0, 0.01, 0.0215, 0.047}) {
    FakeHost host{[&](int, double now) { return now >= from && now < from + 0.002 ? 1 : 1.5; }};
    const TimeAndLoop fastest = host.times().fastest;
    EXPECT_NEAR(fastest.time, 10e-6, 1e-12) << from;
    EXPECT_NEAR(fastest.reference, 3e-6, 1e-12) << from;
  }
}

TEST(HostSpeed, WithoutAQuietSpellTheBetterMillisecondsHaveTheirOwnLoops) {
  // The loop is fast once, in a moment that is too short for the call's median.
  FakeHost host{[](int, double now) {
    if (now == 0) return 1.0;
    return now < 0.02 ? 1.8 : 1.4;
  }};
  const auto [fastest, better] = host.times();
  EXPECT_NEAR(fastest.reference, 3e-6, 1e-12);
  EXPECT_NEAR(better.time, 14e-6, 1e-12);
  EXPECT_NEAR(better.reference, 4.2e-6, 0.11e-6);
}

TEST(HostSpeed, TheLoopScalesNothing) {
  FakeHost host{.slowness = [](int, double) { return 1.5; }, .fastest_loop = 3e-6};
  EXPECT_NEAR(host.times().fastest.time, 15e-6, 1e-12);
}

TEST(HostSpeed, AFewFastSamplesAreNoSpell) {
  FakeHost host;
  HostSpeedLog log = host.start();
  for (int sample = 0; sample < 5000; ++sample) {
    host.now += sample < 4999 ? 10e-6 : 1e-3;
    log.add(sample % 4 == 0 ? 1e-6 : 10e-6);
  }
  // This one is in a millisecond that has only begun.
  log.add(1e-6);
  EXPECT_DOUBLE_EQ(log.summarise(5001).fastest.time, 10e-6);
}

TEST(HostSpeed, LeavesASharedCoreAndStaysOnAFreeOne) {
  for (int free_core = 0; free_core < 8; ++free_core) {
    FakeHost host{[&](int core, double) { return core == free_core ? 1 : 1.6; }, 8};
    HostSpeedLog log = host.start();
    const int moves = host.moves;
    host.sample_for(log, 0.05);
    EXPECT_EQ(host.core, free_core);
    EXPECT_EQ(host.moves, moves);
    EXPECT_EQ(log.slow_seconds(), 0);
  }
}

TEST(HostSpeed, ACallThatIsSlowerThanItWasCountsAsSlowThoughTheLoopIsNot) {
  for (const auto& [factor, slow_seconds] : {std::pair(1.02, 0.0), {1.3, 0.03}, {0.7, 0.0}}) {
    FakeHost host{.cores = 8, .fastest_loop = 3e-6};
    HostSpeedLog log = host.start();
    while (host.now < 0.05) {
      const double call = host.now < 0.02 ? 10e-6 : 10e-6 * factor;
      host.now += call;
      log.add(call);
    }
    EXPECT_NEAR(log.slow_seconds(), slow_seconds, 0.002) << factor;
    EXPECT_EQ(host.moves, 0);
  }
}

TEST(HostSpeed, AStepOfTheFrequencyIsNoReasonToMove) {
  FakeHost host{[](int, double now) { return now < 0.01 ? 1 : 1.1; }, 8};
  host.fastest_loop = 3e-6;
  host.times();
  EXPECT_EQ(host.moves, 0);
}

TEST(HostSpeed, SearchesSeldomWhileEveryCoreIsSlow) {
  FakeHost host{[](int, double) { return 1.6; }, 8};
  host.fastest_loop = 3e-6;
  HostSpeedLog log = host.start();
  host.sample_for(log, 0.045);
  EXPECT_EQ(host.moves, 5 * 12);
  EXPECT_NEAR(log.slow_seconds(), 0.045, 0.001);
}

TEST(HostSpeed, LeavesOutTheWarmUpAndTimesTheLoopOnceAMillisecond) {
  FakeHost host{[](int, double now) { return now < 0.02 ? 1 : 1.1; }};
  HostSpeedLog log = host.start();
  host.sample_for(log, 0.0205);
  host.samples = 0;
  host.sample_for(log, 0.01);
  EXPECT_NEAR(log.summarise(host.samples).fastest.time, 11e-6, 1e-12);
  EXPECT_NEAR(log.summarise(1).fastest.time, 11e-6, 1e-12);
  EXPECT_NEAR(host.loops, 32, 1);
}

TEST(Cores, AThreadKeepsItsAffinity) {
  std::thread([] {
    cpu_set_t before;
    cpu_set_t after;
    ASSERT_EQ(sched_getaffinity(0, sizeof before, &before), 0);
    static_cast<void>(CoreChanger().leave_core());
    ASSERT_EQ(sched_getaffinity(0, sizeof after, &after), 0);
    EXPECT_TRUE(CPU_EQUAL(&before, &after));

    cpu_set_t one{};
    const int core = sched_getcpu();
    CPU_SET(core, &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_FALSE(CoreChanger().leave_core());
    EXPECT_EQ(sched_getcpu(), core);
  }).join();
}

TEST(Cores, AThreadDoesNotFleeFromItsOwnProcess) {
  const CoreChanger cores;
  std::thread([] {
    for (int i = 0; i < 5000; ++i) time_reference_loop();
  }).join();
  EXPECT_FALSE(cores.leave_core());
}

}  // namespace
}  // namespace warpwatch::test
