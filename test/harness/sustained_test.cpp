#include "harness/clocks/sustained.h"

#include "test/program.h"

namespace warpwatch::test {
namespace {

// Batches of 20 ms on a card whose time for a call and power are functions of how long it has run.
SustainedEstimate simulate(const std::function<double(double)>& seconds,
                           const std::function<double(double)>& watts) {
  double now = 0;
  const auto run_batch = [&] {
    now += 0.02;
    return Batch{{seconds(now)}, {.power_watts = watts(now)}};
  };
  return sample_sustained({}, 5, run_batch, [&] { return now; });
}

TEST(Sustained, WaitsForThePowerCapAlthoughTheTimeLooksSteadyBefore) {
  const SustainedEstimate found =
      simulate([](double now) { return now < 1.6 ? 87e-6 : 102e-6; },
               [](double now) { return std::min(100 + 400 * now, 700.0); });
  EXPECT_TRUE(found.settled);
  EXPECT_NEAR(found.estimate.median, 102e-6, 1e-12);
  EXPECT_NEAR(found.vitals.power_watts, 700, 1e-6);
}

TEST(Sustained, SaysWhenItNeverSettlesAndNeedsNoPowerReading) {
  const auto unknown = [](double /*now*/) { return NAN; };
  EXPECT_FALSE(simulate([](double now) { return 1 + now; }, unknown).settled);
  EXPECT_TRUE(simulate([](double /*now*/) { return 1; }, unknown).settled);
}

TEST(Sustained, AClockThatSwingsAtThePowerCapHasSettled) {
  const SustainedEstimate found =
      simulate([](double now) { return std::fmod(now, 1.0) < 0.5 ? 98e-6 : 106e-6; },
               [](double /*now*/) { return 700; });
  EXPECT_TRUE(found.settled);
  EXPECT_NEAR(found.estimate.median, 102e-6, 0.3e-6);
}

}  // namespace
}  // namespace warpwatch::test
