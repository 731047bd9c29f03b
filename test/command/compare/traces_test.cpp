#include "command/formats/reader.h"
#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

// Four rows of 25 ms in ten steps.
warpwatch::Run stepping(double steps, double slowdown = 1) {
  const std::pair row(2.5 * steps * slowdown, 4 * steps);
  return traced({{"a", row}, {"b", row}, {"c", row}, {"d", row}});
}

TEST(Traces, ARowFailsOnlyIfItMattersToTheTotalOrThePolicySaysSo) {
  const auto with = [](double small) {
    return traced({{"kernel/small", {small, 1}}, {"kernel/large", {100, 1}}});
  };
  EXPECT_EQ(compare(with(0.1), with(0.5), {}).summary(), "PASS: 3 same");
  const auto blind = blindness_of(compare(with(0.1), with(0.1), {}));
  EXPECT_THAT(blind, ElementsAre(::testing::Field(&Blindness::name, "Trace/total")));
  EXPECT_EQ(compare(with(0.1), with(2), {}).benchmarks.at(0).name, "Trace/kernel/small");
  EXPECT_TRUE(compare(with(0.1), with(2), {}).fails());
  EXPECT_TRUE(compare(with(0.1), with(0.5), {{{.floor_ns = 1}}}).fails());
}

TEST(Traces, AnotherCountOfStepsIsNoPassAndFailsOnlyBeyondThat) {
  for (const auto& [steps, slowdown, conclusion] : {std::tuple{8, 1.25, Conclusion::kInconclusive},
                                                    {8, 1.0, Conclusion::kInconclusive},
                                                    {11, 1.0, Conclusion::kInconclusive},
                                                    {30, 1.0, Conclusion::kInconclusive},
                                                    {11, 1.2, Conclusion::kFail},
                                                    {8, 1.5, Conclusion::kFail}}) {
    const Comparison comparison = compare(stepping(10), stepping(steps, slowdown), {});
    EXPECT_EQ(comparison.conclusion(), conclusion) << steps << " at " << slowdown;
    EXPECT_TRUE(comparison.reasons.has(why::kOtherWork));
    EXPECT_EQ(comparison.count(Verdict::kFaster), 0);
  }
  EXPECT_TRUE(compare(traced({{"a", {1, 10}}}), traced({{"a", {3, 30}}}), {}).fails());
}

TEST(Traces, OneThatIsNotWholeIsNeverFasterButCanBeSlower) {
  const auto cut_short = [](double slowdown) {
    warpwatch::Run made = stepping(10, slowdown);
    made.processes[0].lost_records = true;
    return made;
  };
  EXPECT_EQ(compare(stepping(10), cut_short(0.5), {}).summary(), "INCONCLUSIVE: 5 unsure");
  EXPECT_EQ(compare(cut_short(0.5), stepping(10), {}).summary(), "INCONCLUSIVE: 5 unsure");
  EXPECT_EQ(compare(stepping(10), cut_short(2), {}).summary(), "FAIL: 5 slower");
}

TEST(Traces, OtherRegionsAreNoPass) {
  std::array sides{stepping(10), stepping(10)};
  sides[0].processes[0].context["trace_region"] = "the whole run";
  sides[1].processes[0].context["trace_region"] = "the NVTX range step";
  EXPECT_EQ(compare(sides[0], sides[1], {}).conclusion(), Conclusion::kInconclusive);
}

TEST(Traces, NewAndRemovedRowsCountLikeAnyOther) {
  const auto with = [](const std::string& name, double time, double calls = 10) {
    return traced({{"large", {100, 7}}, {name, {time, calls}}});
  };
  EXPECT_TRUE(find(compare(with("old", 1), with("new", 5), {}), "Trace/new").fails);
  EXPECT_TRUE(find(compare(with("old", 1), with("new", 5, 3), {}), "Trace/new").fails);
  const Comparison added = compare(traced({{"large", {100, 7}}}), with("new", 3), {});
  EXPECT_TRUE(added.fails());
  EXPECT_TRUE(find(added, "Trace/new").fails);
  EXPECT_THAT(note_of(find(added, "Trace/new")), HasSubstr("nothing became 3.00 ms"));
  EXPECT_EQ(compare(with("old", 4), with("new", 4), {}).conclusion(), Conclusion::kPass);
  EXPECT_EQ(compare(traced({{"large", {100, 7}}}), with("new", 0.5), {}).conclusion(),
            Conclusion::kPass);
}

TEST(Traces, CallsThatMovedBetweenRowsAreJudgedTogether) {
  const auto base = traced({{"large", {100, 7}}, {"a", {10, 10}}, {"b", {10, 10}}});
  const auto merged = [](double time) { return traced({{"large", {100, 7}}, {"a", {time, 20}}}); };
  EXPECT_EQ(compare(base, merged(19), {}).conclusion(), Conclusion::kPass);
  EXPECT_TRUE(find(compare(base, merged(23), {}), "Trace/a").fails);
}

TEST(Traces, ASlowerRowOnlyWarnsIfTheWholeProgramIsFaster) {
  const auto with = [](double large, double small) {
    return traced({{"large", {large, 1}}, {"small", {small, 1}}});
  };
  const Comparison comparison = compare(with(100, 5), with(70, 10), {});
  EXPECT_EQ(comparison.summary(), "PASS: 1 slower, 2 faster");
  EXPECT_THAT(note_of(find(comparison, "Trace/small")), HasSubstr("the whole program is faster"));
  EXPECT_TRUE(compare(with(100, 5), with(95, 10), {}).fails());
}

TEST(Traces, AFilterMakesItsRowsTheWhole) {
  const auto with = [](double slowdown) {
    std::map<std::string, std::pair<double, double>> rows{{"large", {1000, 1}}};
    for (int i = 0; i < 100; ++i) rows["Matmul/" + std::to_string(i)] = {slowdown, 1};
    return traced(rows);
  };
  EXPECT_FALSE(compare(with(1), with(1.12), {}).fails());
  EXPECT_TRUE(compare(with(1), with(1.12), {.filter = Pattern("Matmul")}).fails());
  EXPECT_TRUE(compare(with(1), with(1.12), {.filter = Pattern("Matmul/7$")}).fails());
}

TEST(Traces, AreKnownByTheirTotalAndNotByAName) {
  const auto role_in = [](const std::string& rows) {
    return parse_results(R"({"benchmarks": [{"name": "Trace/ray", "real_time": 1})" + rows + "]}",
                         "f")
        .at(0)
        .measurements.at(0)
        .role;
  };
  EXPECT_EQ(role_in(""), Role::kBenchmark);
  EXPECT_EQ(role_in(R"(, {"name": "Trace/total", "real_time": 1, "clock": "device", "calls": 1})"),
            Role::kTracePart);
}

}  // namespace
}  // namespace warpwatch::test
