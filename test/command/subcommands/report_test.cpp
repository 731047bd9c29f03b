#include <fmt/format.h>

#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

using ::testing::Not;
using ::testing::StartsWith;
using Json = nlohmann::json;

class HistoryReport : public CommandTest {
 protected:
  // A time of zero is a failure.
  void add(const std::map<std::string, double>& times, const Json& context = Json::object()) {
    Json rows;
    for (const auto& [name, time] : times)
      rows.push_back({{"name", name},
                      {"real_time", time},
                      {"error_occurred", time == 0},
                      {"error_message", "broken"}});
    std::filesystem::create_directory("h");
    replace_file(fmt::format("h/{:02}.json", runs_++),
                 Json{{"context", context}, {"benchmarks", rows}}.dump());
  }

  static std::string findings() { return warpwatch({"report", "h"}).output; }
  static std::string day(int number) { return fmt::format("2026-03-{:02}", number + 1); }

  int runs_ = 0;
};

TEST_F(HistoryReport, AShiftOnTheLastRunAloneIsSaidTo) {
  for (const double time : {100, 101, 100, 120}) add({{"a", time}});
  EXPECT_THAT(findings(), HasSubstr("at 03.json. That rests on the last run alone."));
  add({{"a", 120}});
  EXPECT_THAT(findings(), HasSubstr("at 03.json.\n"));
}

TEST_F(HistoryReport, OneProcessThatIsFasterIsNoShift) {
  for (const double time : {93, 118, 119, 118, 92}) add({{"a", time}});
  EXPECT_THAT(findings(), StartsWith("0 of 1"));
}

TEST_F(HistoryReport, ABenchmarkThatFailsOrHasGoneIsNotHealthy) {
  add({{"a", 100}, {"b", 100}});
  for (int run = 0; run < 6; ++run) add({{"a", 0}});
  EXPECT_THAT(findings(), AllOf(HasSubstr("and 1 fails now"),
                                HasSubstr("a has failed for 6 runs, since 01.json: broken"),
                                HasSubstr("b has not run for 6 runs")));
  add({{"a", 100}, {"c", 0}});
  EXPECT_THAT(findings(),
              AllOf(HasSubstr("c has failed for 1 run,"), Not(HasSubstr("a has failed"))));
}

TEST_F(HistoryReport, DatesAreComparedAsTimes) {
  add({{"a", 150}}, {{"date", "01/15/26 10:00:00"}});
  add({{"a", 150}}, {{"date", "2026-01-01T09:00:00-05:00"}});
  add({{"a", 100}}, {{"date", "2026-01-01T12:00:00.5+02:00"}});
  add({{"a", 100}}, {{"date", "2025-12-31 10:00:00"}});
  EXPECT_THAT(findings(), HasSubstr("a shifted by +50.0% at 01.json."));
}

TEST_F(HistoryReport, ThePolicysRulesHoldAndTheLargestShiftComesFirst) {
  for (const double step : {0, 0, 1, 1}) {
    std::map<std::string, double> times{
        {"loose", 100 + 20 * step}, {"tiny", 10 + 5 * step}, {"big", 1000 - 990 * step}};
    for (int i = 0; i < 21; ++i) times[fmt::format("n{}", i)] = 1000 + 200 * step;
    add(times);
  }
  replace_file("warpwatch.toml", "floor_ns = 10\n[[rule]]\nmatch = 'loose'\nthreshold = 25");
  EXPECT_THAT(findings(), AllOf(StartsWith("22 of 24"), HasSubstr("runs.\nbig shifted by -99.0%"),
                                HasSubstr("2 more left out")));
}

TEST_F(HistoryReport, EachCardAndEachProgramHasItsOwnSeries) {
  for (const char* key : {"gpu_uuid", "executable"}) {
    std::filesystem::remove_all("h");
    for (const double time : {100, 100, 150, 150}) add({{"a", time}}, {{key, "one"}});
    for (int run = 0; run < 3; ++run) add({{"a", 300}}, {{key, "two"}});
    EXPECT_THAT(findings(), AllOf(StartsWith("1 of 2"), HasSubstr("a [one] shifted by +50.0%"),
                                  Not(HasSubstr("[two]"))));
  }
}

TEST_F(HistoryReport, AFolderOfProgramsIsOneRunAndOneOfVersionsIsAHistory) {
  for (const char* name : {"a", "b", "c"}) add({{name, 100}}, {{"executable", name}});
  EXPECT_THAT(findings(), StartsWith("3 benchmarks from 3 processes"));
  std::filesystem::remove_all("h");
  for (const int version : {1, 2, 3})
    add({{"a", version == 3 ? 150 : 100}}, {{"executable", fmt::format("bench-{}", version)}});
  EXPECT_THAT(findings(), HasSubstr("a shifted by +50.0%"));
}

TEST_F(HistoryReport, FilesThatMeasureOtherThingsAreOneRun) {
  for (const std::string name : {"sort", "hash", "copy"})
    add({{"serial", 100 * runs_ + 7}, {name, 100}}, {{"executable", name}, {"date", day(runs_)}});
  EXPECT_THAT(findings(), StartsWith("6 benchmarks from 3 processes"));
  std::filesystem::remove_all("h");
  for (const std::string shard : {"a", "b", "c"})
    add({{"warm_up", 1}, {shard + "1", 100}, {shard + "2", 100}}, {{"executable", "bench"}});
  EXPECT_THAT(findings(), StartsWith("7 benchmarks from 3 processes"));
  EXPECT_EQ(warpwatch({"report", "h/03.json", "h/04.json", "h/05.json"}).output, findings());
}

TEST_F(HistoryReport, ShardsThatComeBackEachHaveTheirHistory) {
  for (const double time : {100, 100, 150, 150}) {
    add({{"a", time}});
    add({{"b", 100}});
  }
  EXPECT_THAT(findings(), AllOf(StartsWith("1 of 2"), Not(HasSubstr("has not run"))));
}

TEST_F(HistoryReport, ProgramsThatRanTogetherAreOneRunWhateverTheyShare) {
  for (const char* name : {"gcc", "clang", "icc"})
    add({{"a", 100}}, {{"executable", name}, {"date", day(0)}});
  EXPECT_THAT(findings(), StartsWith("3 benchmarks from 3 processes"));
}

TEST_F(HistoryReport, OtherMachinesAreNoHistoryButOtherContainersAre) {
  for (const char* key : {"num_cpus", "cpu_model", "gpu_name"}) {
    std::filesystem::remove_all("h");
    for (const int time : {100, 150, 500}) add({{"a", time}}, {{key, time}});
    EXPECT_THAT(findings(), AllOf(StartsWith("The machines differ"), Not(HasSubstr("shifted"))));
  }
  std::filesystem::remove_all("h");
  for (const double time : {100, 100, 150, 150})
    add({{"a", time}}, {{"host_name", fmt::format("pod{}", runs_)}, {"num_cpus", 4}});
  EXPECT_THAT(findings(), AllOf(HasSubstr("a shifted by +50.0%"), HasSubstr("names differ")));
}

TEST_F(HistoryReport, ItSaysWhatItCouldHaveMissedAndClaimsNoLimit) {
  for (const double time : {100, 120, 120}) add({{"a", time}, {"b", 100}});
  EXPECT_THAT(findings(),
              AllOf(StartsWith("0 of 2"), Not(HasSubstr("more than")),
                    ::testing::ContainsRegex(
                        R"(could have missed a slowdown of up to \+[2-9][0-9]\..% in a)")));
  std::filesystem::remove_all("h");
  for (const double time : {100, 100, 106}) add({{"a", time}, {"b", 100}});
  EXPECT_THAT(findings(), AllOf(StartsWith("0 of 2"), HasSubstr("looks slower in 1 benchmark"),
                                HasSubstr("a, by +6.0%")));
}

}  // namespace
}  // namespace warpwatch::test
