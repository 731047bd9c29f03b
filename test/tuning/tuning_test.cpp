// The tuner, on a made-up card whose times are other costs with some noise.
#include <fmt/format.h>

#include <random>
#include <ranges>

#include "support/files.h"
#include "support/input_error.h"
#include "test/kernels/shapes.h"
#include "test/program.h"
#include "tuning/fit.h"
#include "tuning/table.h"

namespace warpwatch::tuning {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;

constexpr CardLimits kMadeUpCard{58, 99 << 10, 89};

std::string hopper_table() { return test::read(test::source("kernels/costs/sm_90.inc")); }

Costs made_up_costs() {
  std::mt19937 engine(1);
  auto values = std::bit_cast<CostValues>(costs_for(90));
  // A form's factor is within a fifth of Hopper's, and any other cost within five times.
  for (int i = 0; i < kCostCount; ++i)
    values.at(i) *=
        std::pow(i < kCostCount - kFormFactors ? 5 : 1.2, std::ldexp(engine(), -31) - 1);
  return std::bit_cast<Costs>(values);
}

Timings made_up_timings(int count) {
  std::mt19937 engine(2);
  const auto up_to = [&](double most) { return test::log_uniform(engine, most); };
  const Costs truth = made_up_costs();
  Timings timings{"L4", kMadeUpCard};
  for (int i = 0; i < 3 * count; ++i) {
    const Shape shape = i % 3 == 0 ? Shape{"Conv",
                                           {up_to(64), up_to(8), 32 * up_to(8), 32 * up_to(8),
                                            up_to(9), 3 + 2 * (i / 3 % 3), 0, 1}}
                                   : Shape{i % 3 == 1 ? "Sgemm" : "Dgemm",
                                           {up_to(100), up_to(9), up_to(300), 100 * up_to(100)}};
    TimedShape timed{shape, plans_of(shape, kMadeUpCard)};
    timed.times = race(*timed.plans, costs_for(90), INFINITY, [&](size_t plan) {
      return timed.plans->cost(plan, truth) / 1.8e9 * (1 + 0.02 * std::ldexp(engine(), -32));
    });
    timings.shapes.push_back(std::move(timed));
  }
  return timings;
}

std::string text_of(const Timings& timings) {
  std::string text = card_line(timings);
  for (const TimedShape& each : timings.shapes) text += shape_line(each);
  return text;
}

TEST(Tuning, AFitMendsTheChoiceOnShapesThatItHasNotSeen) {
  const Timings timings = made_up_timings(60);
  Shapes seen;
  for (const TimedShape& each : timings.shapes | std::views::take(135)) seen.push_back(&each);
  const auto mean_regret = [&](const Costs& costs) {
    double sum = 0;
    for (const TimedShape& each : timings.shapes | std::views::drop(135))
      sum += regret(each, costs);
    return sum / 45;
  };
  EXPECT_GT(mean_regret(costs_for(90)), 0.04);
  EXPECT_LT(mean_regret(fit_costs(seen, costs_for(90))), 0.02);
}

TEST(Tuning, ARaceIsNotWonByOneLuckySample) {
  const auto plans = plans_of({"Sgemm", {150, 8, 256, 10}}, kMadeUpCard);
  std::map<size_t, int> samples;
  const Times times = race(*plans, costs_for(90), INFINITY, [&](size_t plan) {
    if (samples[plan]++ == 0 && plan == 3) return 1.0;
    return plan == 7 ? 5.0 : 6.0;
  });
  EXPECT_EQ(times.size(), plans->count());
  EXPECT_EQ(times.at(3), 6);
  EXPECT_EQ(times.at(7), 5);
  EXPECT_GT(samples[plans->choice(costs_for(90))], 10);
}

TEST(Tuning, ARaceTakesEveryCheapPlanAndAFewOfTheOthers) {
  const auto plans = plans_of({"Sgemm", {150, 8, 256, 10}}, kMadeUpCard);
  const auto cost = [&](size_t plan) { return plans->cost(plan, costs_for(90)); };
  const Times times = race(*plans, costs_for(90), 1.2, cost);
  std::array<double, 2> costly{};
  for (size_t plan = 0; plan < plans->count(); ++plan) {
    if (cost(plan) <= 1.2 * cost(plans->choice(costs_for(90)))) {
      EXPECT_TRUE(times.contains(plan));
    } else {
      ++costly.at(times.count(plan));
    }
  }
  EXPECT_NEAR(costly[1] / (costly[0] + costly[1]), 1.0 / 16, 0.02);
}

TEST(Tuning, TheDefaultShapesHaveTheScenarios) {
  EXPECT_THAT(default_shapes(), AllOf(Contains(Shape{"Sgemm", {150, 2, 256, 10'000}}),
                                      Contains(Shape{"Conv", {64, 3, 256, 256, 10, 5, 0, 1}})));
}

TEST(Tuning, HoppersTableIsWhatTheTunerWritesAndServesOtherCards) {
  const std::string table = hopper_table();
  EXPECT_EQ(table_text(cost_names(table), costs_for(90), table.substr(3, table.find('\n') - 3)),
            table);
  EXPECT_EQ(&costs_for(1), &costs_for(90));
  EXPECT_THROW(cost_names(table.substr(0, table.size() / 2)), InputError);
}

TEST(Tuning, TimingsAreReadBackWithoutPlansThatAreGone) {
  const Timings timings = made_up_timings(1);
  const std::string text = text_of(timings);
  EXPECT_EQ(text_of(parse_timings(text, "t")), text);
  const std::string gone = R"({"family":"Sgemm","shape":[1,1,1,1],"ns":[[[9,9],100]]})";
  EXPECT_EQ(text_of(parse_timings(text + gone + "\r\n\n", "t")), text);
  for (const char* bad : {"{", R"({"family":"Sgemm","shape":[1,65,1,1],"ns":[]})",
                          R"({"family":"Conv","shape":[1],"ns":[]})"}) {
    EXPECT_THAT([&] { parse_timings(text + bad, "t"); }, test::fails_with("t, line 5: "));
  }
}

TEST(Tuning, TheProgramWritesATableForTheTimedCardAndRefusesFewShapes) {
  const TemporaryFolder tables;
  replace_file(tables.path() / "sm_90.inc", hopper_table());
  const auto fit = [&](int count) {
    replace_file(tables.path() / "timings", text_of(made_up_timings(count)));
    return test::run({{test::built("tune"), "fit", tables.path() / "timings", tables.path()}});
  };
  const test::Ran refused = fit(2);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("has 2 shapes of Conv, and a fit needs 50"));
  EXPECT_FALSE(std::filesystem::exists(tables.path() / "sm_89.inc"));
  EXPECT_THAT(fit(50).output, AllOf(HasSubstr("With the fitted costs"), HasSubstr("of 10 shapes")));
  const std::string written = test::read(tables.path() / "sm_89.inc");
  EXPECT_EQ(cost_names(written), cost_names(hopper_table()));
  EXPECT_THAT(written, HasSubstr("from 120 shapes"));
}

}  // namespace
}  // namespace warpwatch::tuning
