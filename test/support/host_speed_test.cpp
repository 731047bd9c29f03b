#include "support/host_speed.h"

#include "test/program.h"

namespace warpwatch::test {
namespace {

// A call of 10 us and a loop of 3 us, on a host that is `slowness` times as slow at each sample.
HostTimes times_on(const std::function<double(int)>& slowness,
                   const std::function<double(int)>& stall) {
  int sample = 0;
  HostSpeedLog log([&] { return 3e-6 * slowness(sample); });
  for (; sample < 5000; ++sample) log.add(10e-6 * slowness(sample) + stall(sample));
  return log.summarise(5000);
}

double never(int /*sample*/) { return 0; }

TEST(HostSpeed, TheSteadyTimeOverTheLoopsIsTheSameWheneverTheHostSlows) {
  for (const int from : {0, 1000, 2450, 2500, 2550, 4000, 5000}) {
    const HostTimes times = times_on([&](int sample) { return sample >= from ? 1.5 : 1; }, never);
    EXPECT_NEAR(times.steady / times.reference, 10.0 / 3, 1e-9) << from;
  }
}

TEST(HostSpeed, AStallShowsInTheMean) {
  const HostTimes times =
      times_on([](int) { return 1; }, [](int sample) { return sample % 5 == 0 ? 100e-6 : 0; });
  EXPECT_NEAR(times.steady, 10e-6, 1e-12);
  EXPECT_NEAR(times.mean, 30e-6, 1e-12);
}

TEST(HostSpeed, LeavesOutTheWarmUpAndTimesTheLoopOnceAMillisecond) {
  int loops = 0;
  HostSpeedLog log([&] { return ++loops <= 2 ? 9e-6 : 3e-6; });
  log.add(0.5);
  for (int sample = 0; sample < 100; ++sample) log.add(1.01e-6, 100);
  const HostTimes times = log.summarise(100);
  EXPECT_EQ(loops, 12);
  EXPECT_NEAR(times.mean, 1.01e-6, 1e-12);
  EXPECT_DOUBLE_EQ(times.reference, 3e-6);
}

}  // namespace
}  // namespace warpwatch::test
