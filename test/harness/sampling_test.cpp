#include "warpwatch/sampling.h"

#include <rapidcheck.h>

#include <random>

#include "harness/selection/options.h"
#include "test/bench_run.h"

namespace warpwatch::test {
namespace {

// Each sample costs `wall` seconds of a pretended clock, whatever it reads.
Estimate simulate(const SamplingRule& rule, double wall, const std::function<double()>& reading,
                  const std::function<bool(double)>& throttled_at = {}) {
  double now = 0;
  return sample_until(rule, {.take =
                                 [&] {
                                   now += wall;
                                   return Sample{reading()};
                                 },
                             .throttled = [&] { return throttled_at && throttled_at(now); },
                             .now = [&] { return now; }});
}

std::function<double()> noisy(double median, double sigma, unsigned seed = 1) {
  return [=, engine = std::mt19937(seed)]() mutable {
    return median * std::lognormal_distribution(0.0, sigma)(engine);
  };
}

TEST(Sampling, ASteadyKernelStopsAtOnce) {
  const Estimate estimate = simulate({}, 1e-4, noisy(3e-6, 0.001));
  EXPECT_EQ(estimate.stop, Stop::kPrecision);
  EXPECT_EQ(estimate.samples, 10);
}

TEST(Sampling, TheBudgetCountsWallTimeNotReportedTime) {
  const Estimate estimate = simulate({.budget_seconds = 0.04}, 1e-4, noisy(3e-6, 0.5));
  EXPECT_EQ(estimate.stop, Stop::kBudget);
  EXPECT_NEAR(static_cast<double>(estimate.samples), 400, 1);
  EXPECT_GT(estimate.precision, 0.005);
}

TEST(Sampling, ASlowCallStillGetsThreeSamples) {
  EXPECT_EQ(simulate({}, 10, noisy(10, 0.1)).samples, 3);
}

TEST(Sampling, AMinimumTimeOrACountOverridesBothStops) {
  EXPECT_GE(simulate({.min_seconds = 1}, 0.01, noisy(1, 0)).samples, 100);
  const Estimate counted = simulate({.exact_samples = 37}, 1, noisy(1, 0));
  EXPECT_EQ(counted.samples, 37);
  EXPECT_EQ(counted.stop, Stop::kCount);
}

TEST(Sampling, CountsSamplesTakenUnderThrottling) {
  const Estimate estimate =
      simulate({.exact_samples = 30}, 1, noisy(1, 0), [](double now) { return now > 15; });
  EXPECT_EQ(estimate.throttled_samples, 15);
}

TEST(Sampling, AConvergedMedianIsAsPreciseAsItSays) {
  int within = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Estimate estimate = simulate({.budget_seconds = 1e9}, 1, noisy(1, 0.02, seed));
    if (std::abs(estimate.median - 1) <= 0.005) ++within;
  }
  EXPECT_GE(within, 180);
}

TEST(Sampling, SummaryOfKnownValues) {
  const Estimate estimate = summarise({{5, 1}, {1, 1}, {100, 3}, {2, 2}, {4, 9}});
  EXPECT_EQ(estimate.median, 4);
  EXPECT_EQ(estimate.spread, 0.75);
  EXPECT_EQ(estimate.host_median, 2);
  EXPECT_DOUBLE_EQ(estimate.steady, 1.4);
  EXPECT_DOUBLE_EQ(estimate.mean, 22.4);
}

TEST(Sampling, TheMedianSplitsTheSamples) {
  EXPECT_TRUE(rc::check([] {
    std::vector<Sample> samples;
    for (const int value :
         *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 1000)))) {
      samples.push_back({static_cast<double>(value)});
    }
    const double median = summarise(samples).median;
    const auto half = std::ssize(samples) / 2;
    RC_ASSERT(std::ranges::count_if(samples, [&](Sample each) { return each.seconds < median; }) <=
              half);
    RC_ASSERT(std::ranges::count_if(samples, [&](Sample each) { return each.seconds > median; }) <=
              half);
  }));
}

TEST(Sampling, PrecisionDoesNotEndAHostsSamplingWithinOneSpell) {
  const auto least = [](const std::vector<std::string>& flags, Clock clock) {
    return parse_options(flags).sampling_rule(clock).min_seconds;
  };
  EXPECT_EQ(least({"bench"}, Clock::kHost), 0.05);
  EXPECT_EQ(least({"bench", "--budget=10"}, Clock::kHost), 0.05);
  EXPECT_EQ(least({"bench", "--budget=0.001"}, Clock::kHost), 0.001);
  EXPECT_EQ(least({"bench", "--benchmark_min_time=2"}, Clock::kHost), 2);
  EXPECT_EQ(least({"bench"}, Clock::kDevice), 0);
}

TEST(Sampling, TheHostClockGivesItsReferenceLoopBesideTheCall) {
  const BenchRun run({{"test/faulty_bench", "--benchmark_filter=Host/sound"}});
  for (const char* key : {"steady_ns", "reference_ns", "mean_ns"})
    EXPECT_GT(run.row("Host/sound").value(key, 0.0), 0) << key;
}

}  // namespace
}  // namespace warpwatch::test
