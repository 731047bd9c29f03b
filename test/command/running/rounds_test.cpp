#include <random>

#include "command/rendering/render.h"
#include "test/command/fake_program.h"
#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

Measurement taking(double value) { return {.value = value}; }

Names numbered(int count) {
  Names names(count);
  for (int i = 0; i < count; ++i) names[i] = "b" + std::to_string(i);
  return names;
}

FakeScript steady(const Names& names, double value = 100) {
  return {names, [=](const std::string& /*name*/, size_t /*position*/) { return taking(value); }};
}

// `name` takes these values in turn, and the others 100.
FakeScript cycling(const Names& names, const std::string& name, const std::vector<double>& values) {
  return {names, [=, runs = size_t{0}](const std::string& each, size_t /*position*/) mutable {
            return taking(each == name ? values[runs++ % values.size()] : 100);
          }};
}

// A suite with one benchmark three times slower on head, and faults and noise of every kind.
class Mayhem {
 public:
  explicit Mayhem(unsigned seed) : engine_(seed) {}

  // Empty if the gate refuses to judge, which is exit status 2.
  std::optional<Comparison> gate() {
    JudgeOptions judging;
    if (chance(0.3)) judging.filter = Pattern("^" + victim_ + "$|[0-4]$");
    if (chance(0.4))
      judging.policy.rules = {{.pattern = Pattern("."), .warn_only = true},
                              {.pattern = Pattern("^" + victim_ + "$"), .warn_only = false}};
    const Schedule schedule{.most_rounds = pick({1, 3, 4, 16}),
                            .budget = Child::Seconds(pick({0.0, 1.0, 60.0}))};
    try {
      return fake_gate(script(false), script(true), judging, schedule);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

 private:
  bool chance(double probability) { return std::bernoulli_distribution(probability)(engine_); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return *(choices.begin() + engine_() % choices.size());
  }

  FakeScript script(bool is_head) {
    std::set<std::string> crashers;
    const double crasher_share = pick({0.0, 0.0, 0.05, 0.5});
    for (const std::string& name : names_) {
      if (name != victim_ && chance(crasher_share)) crashers.insert(name);
    }
    const double faults = pick({0.0, 0.0, 0.02, 0.2});
    // A benchmark that never works in the base has no time to be slower than, so it fails at most
    // once.
    const auto measure = [=, this, spared = false](
                             const std::string& name,
                             size_t position) mutable -> std::optional<Measurement> {
      const bool is_victim = name == victim_;
      if (crashers.contains(name)) return std::nullopt;
      if (chance(faults) && (!is_victim || is_head || !std::exchange(spared, true))) {
        if (chance(0.5)) return std::nullopt;
        return Measurement{.status = pick({Status::kFailed, Status::kSkipped})};
      }
      const double slowdown = is_head && is_victim ? 3 : 1;
      return taking(100 * slowdown * (position == 0 ? 1 : after_others_) *
                    std::exp(deviation_ * std::normal_distribution()(engine_)));
    };
    return {names_, measure, [this, rate = pick({0.0, 0.0, 0.0, 0.3})] { return chance(rate); },
            [this, rate = pick({0.0, 0.0, 0.0, 0.3})] { return chance(rate); }};
  }

  std::mt19937 engine_;
  Names names_ = numbered(pick({1, 3, 12, 40}));
  std::string victim_ = names_[engine_() % names_.size()];
  double deviation_ = pick({0.0, 0.02, 0.1, 0.2});
  double after_others_ = pick({1.0, 1.0, 1.3});
};

TEST(Rounds, ThreeTimesSlowerNeverPasses) {
  int failed_for_it = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    const auto comparison = Mayhem(seed).gate();
    if (!comparison) continue;
    ASSERT_NE(comparison->conclusion(), Conclusion::kPass)
        << "seed " << seed << "\n"
        << render_table(*comparison, {.all = true});
    failed_for_it += comparison->count(Verdict::kSlower) > 0 ? 1 : 0;
  }
  // So that refusing everything is no way to pass this test.
  EXPECT_GT(failed_for_it, 800);
}

TEST(Rounds, ChecksGrowAndEndAtTheMostRounds) {
  EXPECT_THAT(gate_looks(16), ElementsAre(3, 6, 10, 16));
  EXPECT_THAT(gate_looks(7), ElementsAre(3, 6, 7));
  EXPECT_THAT(gate_looks(1), ElementsAre(1));
}

TEST(Rounds, WhatIsSlowerOnlyAfterAnotherIsConfirmedThere) {
  const FakeScript head{{"a", "b"}, [](const std::string& /*name*/, size_t position) {
                          return taking(position == 0 ? 100 : 130);
                        }};
  const Judged judged = find(fake_gate(steady({"a", "b"}), head), "b");
  EXPECT_EQ(judged.verdict, Verdict::kSlower);
  EXPECT_NEAR(judged.ratio, 1.3, 1e-9);
  EXPECT_GT(judged.changed_values.size(), 3);
  EXPECT_THAT(note_of(judged), HasSubstr("after the other benchmarks"));
}

TEST(Rounds, WhatALateWholeRoundLeavesOpenIsRerunUnlessABudgetWasGiven) {
  const auto gate = [](const Schedule& schedule) {
    FakeScript base = steady(numbered(100));
    // b1 calls for a fourth whole round, which takes 200 s and in which b2 is disturbed.
    FakeScript head{base.names, [runs = 0](const std::string& name, size_t position) mutable {
                      if (name == "b2" && ++runs == 4) return taking(300);
                      return taking(name == "b1" && position > 0 ? 130 : 100);
                    }};
    base.to_measure = head.to_measure = Child::Seconds(1);
    return fake_gate(base, head, {}, schedule);
  };
  const Comparison usual = gate({});
  EXPECT_FALSE(find(usual, "b2").open);
  EXPECT_EQ(find(usual, "b1").changed_values.size(), 4);
  EXPECT_TRUE(find(gate({.share_of_suspects = 1}), "b2").open);
}

TEST(Rounds, ASpeedThatBothSidesOfARoundShareCancels) {
  const Comparison comparison =
      fake_gate(cycling({"a"}, "a", {100, 200, 50}), cycling({"a"}, "a", {110, 220, 55}));
  EXPECT_EQ(comparison.summary(), "FAIL: 1 slower");
}

TEST(Rounds, ALargeOpenEstimateIsInconclusiveUpToThePolicysLimit) {
  const auto gate = [](const Limits& limits) {
    return fake_gate(steady({"a"}), cycling({"a"}, "a", {104, 180, 140}), {{limits}},
                     {.budget = Child::Seconds(0)});
  };
  const Comparison comparison = gate({});
  EXPECT_EQ(comparison.summary(), "INCONCLUSIVE: 1 unsure");
  EXPECT_THAT(caveats_of(comparison),
              ::testing::Contains(HasSubstr("budget of 0 s ran out with 1 undecided")));
  EXPECT_EQ(gate({.inconclusive_from = 0.9}).summary(), "PASS: 1 unsure");
  EXPECT_EQ(gate({.warn_only = true}).summary(), "PASS: 1 unsure");
}

TEST(Rounds, OutliersOfHeadAloneAreNoPass) {
  std::vector<double> rare(26, 100);
  rare[1] = 1000;
  const Comparison comparison = fake_gate(steady({"a"}), cycling({"a"}, "a", rare));
  EXPECT_EQ(comparison.conclusion(), Conclusion::kInconclusive);
  EXPECT_THAT(note_of(find(comparison, "a")),
              HasSubstr("outliers: 1 of 26 processes, up to +900.0%"));
  EXPECT_EQ(fake_gate(cycling({"a"}, "a", rare), steady({"a"})).conclusion(), Conclusion::kPass);
}

TEST(Rounds, WhatCannotBeMuchSlowerIsNotRerunToTheEnd) {
  const auto rounds = [](double swing) {
    const Comparison comparison =
        fake_gate(cycling({"a"}, "a", {100, 100 * swing}), cycling({"a"}, "a", {100 * swing, 100}));
    return find(comparison, "a").changed_values.size();
  };
  EXPECT_EQ(rounds(1.05), 6);
  EXPECT_EQ(rounds(1.5), 26);
}

TEST(Rounds, AShortBudgetGoesToTheWorstSuspect) {
  std::mt19937 engine(1);
  const auto noisy = [&](double slowdown) {
    return FakeScript{numbered(300),
                      [&engine, slowdown](const std::string& name, size_t /*position*/) {
                        return taking((name == "b299" ? slowdown : 1) *
                                      std::lognormal_distribution(0.0, 0.2)(engine));
                      }};
  };
  // A round of them all takes 25 s.
  const Comparison comparison =
      fake_gate(noisy(1), noisy(2), {}, {.budget = Child::Seconds(20), .share_of_suspects = 1});
  EXPECT_EQ(find(comparison, "b299").verdict, Verdict::kSlower);
}

TEST(Rounds, OnlyWhatLooksSlowerIsRerunBeyondTheDefaultBudget) {
  const auto gate = [](double factor, const Schedule& schedule) {
    FakeScript base = steady({"a"});
    FakeScript head = cycling({"a"}, "a", {107 * factor, 93 * factor});
    base.to_start = head.to_start = Child::Seconds(12);
    return find(fake_gate(base, head, {}, schedule), "a");
  };
  EXPECT_EQ(gate(1.15, {}).verdict, Verdict::kSlower);
  EXPECT_EQ(gate(1.15, {.share_of_suspects = 1}).verdict, Verdict::kUnsure);
  EXPECT_EQ(gate(1, {}).changed_values.size(), 5);
}

TEST(Rounds, TheFirstRoundsSayHowLongIsLeft) {
  FakeScript side = steady({"a"});
  side.to_start = Child::Seconds(20);
  Names said;
  fake_gate(side, side, {}, {.announce = [&](const std::string& round) { said.push_back(round); }});
  EXPECT_THAT(said, ElementsAre("Round 1: every benchmark",
                                "Round 2: every benchmark; about 80 s to the first check",
                                "Round 3: every benchmark; about 40 s to the first check"));
}

TEST(Rounds, CrashesThatOnlyWarnAreCountedAndEndNoSampling) {
  const Names names{"c0", "c1", "c2", "c3", "c4", "c5", "c6", "z"};
  const FakeScript head{names, [](const std::string& name, size_t /*position*/) {
                          return name == "z" ? std::optional(taking(100)) : std::nullopt;
                        }};
  const Comparison comparison =
      fake_gate(steady(names), head, {{.rules = {{.pattern = Pattern("^c"), .warn_only = true}}}});
  EXPECT_EQ(comparison.summary(), "PASS: 7 failed, 1 same");
  EXPECT_EQ(find(comparison, "z").changed_values.size(), 3);
}

TEST(Rounds, OneFailureOfTheBaseDoesNotMakeABenchmarkNew) {
  const FakeScript base{{"a", "b"}, [](const std::string& name, size_t /*position*/) {
                          return name == "a" ? taking(100) : Measurement{.status = Status::kFailed};
                        }};
  const auto summary = [&](int rounds) {
    return fake_gate(base, steady({"a", "b"}), {}, {.most_rounds = rounds}).summary();
  };
  EXPECT_EQ(summary(1), "INCONCLUSIVE: 1 added, 1 same");
  EXPECT_EQ(summary(3), "PASS: 1 added, 1 same");
}

TEST(Rounds, WhatTheBaseNeverReachedIsNotNew) {
  const Names names = numbered(30);
  const FakeScript base{names, [](const std::string& name, size_t /*position*/) {
                          return name == "b0" || name == "b29" ? std::optional(taking(100))
                                                               : std::nullopt;
                        }};
  const Comparison comparison = fake_gate(base, steady(names), {}, {.budget = Child::Seconds(0)});
  EXPECT_EQ(comparison.conclusion(), Conclusion::kInconclusive);
  EXPECT_TRUE(find(comparison, "b29").open);
}

}  // namespace
}  // namespace warpwatch::test
