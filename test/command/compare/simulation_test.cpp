#include <random>

#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

constexpr int kTrials = 1000;
constexpr int kProcesses = 5;

enum class Noise { kNormal, kDrift, kOutliers, kTwoPeaks };
constexpr std::array kNoiseNames{"Normal", "Drift", "Outliers", "TwoPeaks"};

// Deviations between processes as they are on a card: most kernels steady, short ones less so, and
// allocation noisy.
const std::vector<double> kDeviations{0.001, 0.001, 0.002, 0.002, 0.003, 0.003, 0.004, 0.005, 0.005,
                                      0.007, 0.01,  0.012, 0.016, 0.022, 0.02,  0.05,  0.12};
constexpr size_t kKernels = 13;

class Simulation : public ::testing::TestWithParam<Noise> {
 protected:
  // Ten consecutive processes, in units of the deviation.
  std::vector<double> draw() {
    std::vector<double> values;
    double wander = normal_(engine_);
    for (int i = 0; i < 2 * kProcesses; ++i) {
      const double own = normal_(engine_);
      wander = 0.8 * wander + 0.6 * normal_(engine_);
      const bool coin = engine_() % 2 == 0;
      const bool rare = engine_() % 50 == 0;
      const std::map<Noise, double> kinds{{Noise::kNormal, own},
                                          {Noise::kDrift, 0.85 * own + 0.53 * wander},
                                          {Noise::kOutliers, 0.8 * own + (rare ? 4.3 : 0)},
                                          {Noise::kTwoPeaks, 0.3 * own + (coin ? 0.95 : -0.95)}};
      values.push_back(kinds.at(GetParam()));
    }
    return values;
  }

  // One side runs after the other, which is the worst case for drift.
  Comparison simulate(size_t slowed) {
    std::map<std::string, std::vector<double>> base;
    std::map<std::string, std::vector<double>> changed;
    for (size_t i = 0; i < kDeviations.size(); ++i) {
      const std::vector<double> values = draw();
      for (int process = 0; process < 2 * kProcesses; ++process) {
        const bool is_base = process < kProcesses;
        const double value =
            std::exp(kDeviations[i] * values[process]) * (!is_base && i == slowed ? 1.1 : 1);
        (is_base ? base : changed)[std::to_string(i)].push_back(value);
      }
    }
    return compare(run_of(base), run_of(changed), {});
  }

 private:
  std::mt19937 engine_{1};
  std::normal_distribution<double> normal_;
};

TEST_P(Simulation, AnUnchangedSuiteFailsAtMostOnceInAHundred) {
  int alarms = 0;
  for (int trial = 0; trial < kTrials; ++trial) alarms += simulate(SIZE_MAX).fails() ? 1 : 0;
  RecordProperty("alarms", alarms);
  EXPECT_LE(alarms, kTrials / 100);
}

TEST_P(Simulation, ATenPercentSlowdownOfAKernelIsFound99TimesInAHundred) {
  int found = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const size_t slowed = trial % kKernels;
    found += find(simulate(slowed), std::to_string(slowed)).verdict == Verdict::kSlower ? 1 : 0;
  }
  RecordProperty("found", found);
  EXPECT_GE(found, kTrials * 99 / 100);
}

INSTANTIATE_TEST_SUITE_P(Noises, Simulation,
                         ::testing::Values(Noise::kNormal, Noise::kDrift, Noise::kOutliers,
                                           Noise::kTwoPeaks),
                         [](const auto& each) { return kNoiseNames.at(each.index); });

// Of 300 benchmarks with this deviation, five processes a side, how many of those slowed are found.
double share_found(double factor, double deviation) {
  constexpr int kSuites = 100;
  constexpr int kSlowed = 20;  // They do not help each other: no estimate enters the correction.
  std::mt19937 engine(2);
  std::lognormal_distribution noise(0.0, deviation);
  int found = 0;
  for (int suite = 0; suite < kSuites; ++suite) {
    std::map<std::string, std::vector<double>> base;
    std::map<std::string, std::vector<double>> changed;
    for (int i = 0; i < 300 * kProcesses; ++i) {
      const std::string name = (i % 300 < kSlowed ? "slowed" : "other") + std::to_string(i % 300);
      base[name].push_back(noise(engine));
      changed[name].push_back(noise(engine) * (i % 300 < kSlowed ? factor : 1));
    }
    for (const Judged& each : compare(run_of(base), run_of(changed), {}).benchmarks) {
      found += each.name.starts_with("slowed") && each.verdict == Verdict::kSlower ? 1 : 0;
    }
  }
  const double share = found / double{kSuites * kSlowed};
  ::testing::Test::RecordProperty(std::to_string(deviation), std::to_string(share));
  return share;
}

TEST(SimulationOfALargeSuite, FindsLargeSlowdownsInMuchNoise) {
  EXPECT_GE(share_found(2, 0.1), 0.99);
  EXPECT_GE(share_found(10, 0.4), 0.99);
  EXPECT_GE(share_found(2, 0.2), 0.6);
}

}  // namespace
}  // namespace warpwatch::test
