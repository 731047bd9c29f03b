#include <nlohmann/json.hpp>
#include <random>

#include "command/formats/reader.h"
#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

using nlohmann::json;

// Five processes of one row of the harness. An array has a value for each.
warpwatch::Run harness_run(const json& fields, const json& context = json::object()) {
  warpwatch::Run made{.label = "run"};
  for (int i = 0; i < 5; ++i) {
    json row{{"name", "a"}, {"clock", "device"}, {"label", "precision"}, {"real_time", 1e5}};
    for (const auto& [key, value] : fields.items()) row[key] = value.is_array() ? value[i] : value;
    made.processes.push_back(
        parse_results(json{{"context", context}, {"benchmarks", {row}}}.dump(), "f").at(0));
  }
  return made;
}

Judged judged(const json& base, const json& changed) {
  return compare(harness_run(base), harness_run(changed), {}).benchmarks.at(0);
}

const json kOnTwoLevels{5600, 6500, 5600, 5650, 6450};

json on_host(const json& median, const json& steady, const json& mean, const json& loop = 2000) {
  return {{"clock", "host"},
          {"real_time", median},
          {"steady_ns", steady},
          {"mean_ns", mean},
          {"reference_ns", loop}};
}

TEST(HostCalls, TheSteadyTimeSettlesWhatTheMedianCannot) {
  const json medians{5000, 7400, 5050, 7500, 5020};
  const json base = on_host(medians, 4950, medians);
  EXPECT_EQ(judged(base, base).verdict, Verdict::kSame);
  EXPECT_EQ(note_of(judged(base, base)), "");
  const json longer{5500, 5560, 8200, 5520, 8100};
  const Judged slower = judged(base, on_host(longer, 5445, longer));
  EXPECT_EQ(slower.verdict, Verdict::kSlower);
  EXPECT_EQ(note_of(slower), "while the host was quiet: +10.0%");
  EXPECT_DOUBLE_EQ(slower.base, geometric_mean(medians.get<std::vector<double>>()));
  EXPECT_EQ(judged(on_host(longer, 5445, longer), base).verdict, Verdict::kFaster);
  // Results from before the steady time have only the median to go by.
  EXPECT_EQ(
      judged({{"clock", "host"}, {"real_time", medians}}, on_host(longer, 5445, longer)).verdict,
      Verdict::kUnsure);
}

TEST(HostCalls, ACallThatStallsNowAndThenIsSlower) {
  const json base = on_host(5000, 4950, {5100, 5150, 5300, 5080, 5200});
  const Judged stalls = judged(base, on_host(4980, 4950, {7100, 7400, 7150, 7600, 7200}));
  EXPECT_EQ(stalls.verdict, Verdict::kSlower);
  EXPECT_THAT(note_of(stalls), HasSubstr("its mean, which also counts calls that stall: +41"));
  // Nor do stalls of any length, or a better time between them, hide it.
  for (const double steady : {3000, 4950, 5300})
    EXPECT_TRUE(judged(base, on_host(4900, steady, {9e3, 5e4, 1.2e4, 9e5, 2e4})).fails) << steady;
  EXPECT_TRUE(judged(base, on_host(5000, 4950, {5100, 5e4, 5200, 9e5, 2e4})).open);
  // One process that was interrupted is no stall.
  const Judged once = judged(base, on_host(5000, 4950, {5100, 5150, 15'000, 5080, 5200}));
  EXPECT_FALSE(once.fails || once.open);
}

TEST(HostCalls, TheHostsSpeedIsTakenOutOfACallThatFollowsIt) {
  const json loops{1800, 2000, 2200, 1900, 2100};
  const json times{4500, 5010, 5490, 4760, 5250};
  const json longer{4950, 5500, 6060, 5220, 5780};
  const json base = on_host(times, times, times, loops);
  EXPECT_EQ(judged(base, base).verdict, Verdict::kSame);
  EXPECT_EQ(judged(base, on_host(longer, longer, longer, loops)).verdict, Verdict::kSlower);
  EXPECT_EQ(judged(on_host(times, times, times), on_host(longer, longer, longer)).verdict,
            Verdict::kUnsure);
  // One that waits for the card is not made noisy by it.
  EXPECT_EQ(judged(on_host(5000, 5000, 5000, loops), on_host(5500, 5500, 5500, loops)).verdict,
            Verdict::kSlower);
}

TEST(HostCalls, WorseValuesDoNotHideASlowdownByBendingTheSlope) {
  const json loops{1600, 2000, 2400, 1800, 2200};
  const std::vector<double> times{4000, 5010, 5990, 4510, 5500};
  std::mt19937 engine(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> worse = times;
    const size_t spared = engine() % times.size();
    for (size_t i = 0; i < worse.size(); ++i) {
      worse[i] *= 1.15;
      if (i != spared && engine() % 3 == 0)
        worse[i] *= std::uniform_real_distribution(1.0, 2.5)(engine);
    }
    EXPECT_TRUE(
        judged(on_host(times, times, times, loops), on_host(worse, worse, worse, loops)).fails)
        << json(worse);
  }
}

// Each process has two visits, which are this far to either side of its steady time.
json visited(const json& times, double apart) {
  json row = on_host(times, times, times);
  row["visits"] = std::vector(5, json::array({{1 / apart, 1}, {apart, 1}}));
  return row;
}

TEST(HostCalls, VisitsThatAgreeDecideWhatFiveProcessesAloneCannot) {
  const json times{1000, 1060, 950, 1030, 970};
  const json longer{1110, 1177, 1055, 1143, 1077};
  EXPECT_EQ(judged(on_host(times, times, times), on_host(longer, longer, longer)).verdict,
            Verdict::kUnsure);
  EXPECT_EQ(judged(visited(times, 1.02), visited(longer, 1.02)).verdict, Verdict::kSlower);
  EXPECT_EQ(judged(visited(times, 1.3), visited(longer, 1.3)).verdict, Verdict::kUnsure);
  // However well they agree, processes that differ are noisy.
  const json wider{1000, 1150, 870, 1080, 930};
  EXPECT_EQ(judged(visited(wider, 1), visited({1100, 1265, 957, 1188, 1023}, 1)).verdict,
            Verdict::kUnsure);
}

TEST(HostCalls, VisitsThatAreMalformedOrOnOneSideAreLeftOut) {
  const json times{1000, 1060, 950, 1030, 970};
  const json plain = on_host(times, times, times);
  const double alone = judged(plain, plain).margin;
  json row = visited(times, 1.02);
  EXPECT_LT(judged(row, row).margin, alone);
  EXPECT_EQ(judged(plain, row).margin, alone);
  for (const char* third : {"[0, 1]", "[1]", "1", "[null, 1]", "\"a\""}) {
    row["visits"][0][2] = json::parse(third);
    EXPECT_EQ(judged(row, row).margin, alone) << third;
  }
}

TEST(HostCalls, RepetitionsFoldIntoTheirVisitsAndKeepARareStall) {
  json rows;
  for (const auto& [steady, mean, loop] :
       {std::tuple(100, 110, 2000), {400, 4000, 2500}, {200, 210, 1600}}) {
    rows.push_back(on_host(steady, steady, mean, loop));
    rows.back().update({{"name", "a"}, {"visits", {{1, 1}, {steady / 100, 1.5}}}});
  }
  const Measurement folded =
      parse_results(json{{"benchmarks", rows}}.dump(), "f").at(0).measurements.at(0);
  EXPECT_EQ(folded.steady_ns, 200);
  EXPECT_EQ(folded.mean_ns, 1440);
  EXPECT_THAT(folded.visits.times, ::testing::Pointwise(::testing::DoubleNear(1e-9), {1.0, 2.0}));
  EXPECT_THAT(folded.visits.loops, ::testing::Pointwise(::testing::DoubleNear(1e-9), {1.0, 1.5}));
}

TEST(HostCalls, TheFixedLoopExcusesNothing) {
  const json base = on_host(5000, 4950, 5100);
  const Judged always = judged(base, on_host(7000, 6930, 7140, 2800));
  EXPECT_TRUE(always.fails);
  EXPECT_THAT(note_of(always), HasSubstr("a fixed loop beside it was 40% slower"));
  // A thread that takes the core most of the time, and one that takes turns on it.
  EXPECT_TRUE(judged(base, on_host(7000, 4950, 6500, 2800)).fails);
  EXPECT_TRUE(judged(base, on_host(5000, 4950, 10'000)).fails);
}

TEST(HostCalls, AnotherProgramsCountersOfThoseNamesAreNotTimes) {
  json base = on_host(5000, 100, 100);
  json changed = on_host(5000, 900, 900);
  base["clock"] = changed["clock"] = "";
  EXPECT_EQ(judged(base, changed).verdict, Verdict::kSame);
}

TEST(ShortCalls, KernelTimesSettleWhatTheEventsCannot) {
  EXPECT_EQ(judged({{"real_time", kOnTwoLevels}}, {{"real_time", kOnTwoLevels}}).verdict,
            Verdict::kUnsure);
  const json base{{"real_time", kOnTwoLevels}, {"kernel_ns", 4990}};
  EXPECT_EQ(judged(base, base).verdict, Verdict::kSame);
  EXPECT_EQ(
      judged({{"real_time", 5600}, {"kernel_ns", 4990}}, {{"real_time", 6500}, {"kernel_ns", 4990}})
          .verdict,
      Verdict::kUnsure);
  const Judged slower =
      judged(base, {{"real_time", {6100, 7000, 6100, 6150, 6950}}, {"kernel_ns", 5489}});
  EXPECT_EQ(slower.verdict, Verdict::kSlower);
  EXPECT_THAT(note_of(slower), HasSubstr("its kernels alone: +10.0%"));
}

TEST(ShortCalls, NoisyKernelTimesOnlyHaveToAgreeWithSteadyEvents) {
  const json base{{"real_time", 5000}, {"kernel_ns", {5000, 6000, 5200, 5900, 5500}}};
  const auto verdict = [&](const json& kernel_ns) {
    return judged(base, {{"real_time", 5500}, {"kernel_ns", kernel_ns}}).verdict;
  };
  EXPECT_EQ(verdict({5500, 6600, 5700, 6500, 6050}), Verdict::kSlower);
  EXPECT_EQ(verdict(base["kernel_ns"]), Verdict::kUnsure);
}

TEST(ShortCalls, FasterKernelsInALongerCallAreNotFaster) {
  EXPECT_EQ(
      judged({{"real_time", 5000}, {"kernel_ns", 4500}}, {{"real_time", 5550}, {"kernel_ns", 4200}})
          .verdict,
      Verdict::kUnsure);
}

TEST(ShortCalls, ARealChangeInTheGapsStillShows) {
  const Judged slower = judged({{"real_time", 6000}, {"kernel_ns", 4990}},
                               {{"real_time", 8000}, {"kernel_ns", 4990}});
  EXPECT_EQ(slower.verdict, Verdict::kSlower);
  EXPECT_THAT(note_of(slower), HasSubstr("in the gaps"));
}

TEST(ShortCalls, KernelTimesThatTheEventsRefuteAreSetAside) {
  const json base{{"real_time", 42'000}, {"kernel_ns", 42'000}};
  EXPECT_EQ(judged(base, {{"real_time", 42'000}, {"kernel_ns", 50'000}}).verdict, Verdict::kSame);
  EXPECT_EQ(judged(base, {{"real_time", 43'800}, {"kernel_ns", 44'500}}).verdict, Verdict::kSlower);
}

TEST(ShortCalls, KernelsThatAreLittleOfTheCallSettleNothing) {
  EXPECT_EQ(
      judged({{"real_time", 9000}, {"kernel_ns", 1000}}, {{"real_time", 9000}, {"kernel_ns", 1100}})
          .verdict,
      Verdict::kSame);
}

TEST(ShortCalls, ASmallCopyOverTheLinkIsSettledByItsOwnDuration) {
  const auto copy = [](double nanoseconds) {
    return json{{"real_time", {4400, 6400, 5900, 6200, 4500}},
                {"copy_ns", nanoseconds},
                {"bytes_per_second", 7e8}};
  };
  EXPECT_EQ(judged(copy(1700), copy(1700)).verdict, Verdict::kSame);
  EXPECT_EQ(judged(copy(1700), copy(1870)).verdict, Verdict::kSlower);
}

// A call of so many cycles, in processes with these clocks.
json bound_by_clock(double cycles, const std::vector<double>& megahertz) {
  json row{{"sm_clock_mhz", megahertz}};
  for (const double clock : megahertz) row["real_time"].push_back(cycles / clock * 1e3);
  return row;
}

TEST(Load, AClockThatHasDroppedIsASlowdown) {
  EXPECT_EQ(judged(bound_by_clock(1e6, {1965, 1995, 1980, 1995, 1965}),
                   bound_by_clock(1e6, {1665, 1695, 1680, 1695, 1665}))
                .verdict,
            Verdict::kSlower);
}

json output(const json& hash, double error = 1e-6) {
  return {{"output_hash", hash}, {"relative_error", error}};
}

TEST(Outputs, OtherBitsAndLostAccuracyAreShownWithoutFailing) {
  EXPECT_TRUE(judged(output("0123"), output("0123")).is_unremarkable());
  EXPECT_EQ(note_of(judged(output("0123"), output("4567", 1.9e-6))), "its output has other bits");
  const Comparison comparison =
      compare(harness_run(output("0123")), harness_run(output("4567", 3e-4)), {});
  EXPECT_EQ(comparison.summary(), "PASS: 1 same");
  EXPECT_FALSE(comparison.benchmarks.at(0).is_unremarkable());
  EXPECT_THAT(note_of(comparison.benchmarks.at(0)),
              HasSubstr("less accurate: its error went from 1e-06 to 0.0003"));
  EXPECT_THAT(caveats_of(comparison),
              ::testing::Contains("Outputs: 1 with other bits, 1 less accurate."));
}

TEST(Outputs, BitsThatNeverRepeatedOrWereNotRecordedSayNothing) {
  const json varying{"a", "b", "c", "d", "e"};
  EXPECT_EQ(note_of(judged(output(varying), output("f"))), "");
  EXPECT_EQ(note_of(judged(json::object(), output("f"))), "");
  EXPECT_EQ(note_of(judged(output("f"), output(varying))),
            "its output now differs from run to run");
}

TEST(Labels, ReachTheVerdict) {
  const Comparison comparison = compare(harness_run({{"label", "budget, unheld"}}),
                                        harness_run({{"label", "budget, unheld, unverified"}}), {});
  EXPECT_EQ(note_of(comparison.benchmarks.at(0)),
            "both sides were unheld; the new side was unverified");
  EXPECT_THAT(caveats_of(comparison), ::testing::Contains(HasSubstr("1 unverified, 1 unheld")));
}

TEST(Labels, ATimeThatVanishesIsNotFaster) {
  EXPECT_EQ(compare(harness_run(json::object()),
                    harness_run({{"real_time", 32}, {"label", "precision, below resolution"}}), {})
                .summary(),
            "INCONCLUSIVE: 1 unsure");
}

TEST(Load, BurstAndSustainedAreNotCompared) {
  const auto sustained = harness_run(json::object(), {{"load", "sustained"}});
  EXPECT_THAT(evidence_of(compare(sustained, sustained, {})), HasSubstr("Load: sustained"));
  for (const json& context : {json{{"load", "burst"}}, json{{"warpwatch_format", "1"}}}) {
    EXPECT_THAT([&] { compare(harness_run(json::object(), context), sustained, {}); },
                fails_with("the same --load"));
  }
}

TEST(Load, ATimeThatMovedWithTheClockSaysSo) {
  EXPECT_THAT(
      note_of(judged({{"sm_clock_mhz", 1980}}, {{"sm_clock_mhz", 1650}, {"real_time", 1.2e5}})),
      HasSubstr("from 1980 to 1650 MHz"));
  EXPECT_EQ(
      note_of(judged({{"sm_clock_mhz", 1650}}, {{"sm_clock_mhz", 1980}, {"real_time", 1.2e5}})),
      "");
}

}  // namespace
}  // namespace warpwatch::test
