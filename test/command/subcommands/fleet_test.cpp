#include <fmt/format.h>

#include <random>

#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

using ::testing::Not;
using Factors = std::map<std::string, double>;  // By the start of the names that they slow.
using Json = nlohmann::json;

class FleetCommand : public CommandTest {
 protected:
  // Six benchmarks for each of memory, arithmetic, the link and the host.
  void write(const std::string& folder, int card, const Factors& factors = {},
             const Json& settings = Json::object()) {
    Json context{{"host_name", fmt::format("node{}", card)},
                 {"gpu_uuid", fmt::format("GPU-{}", card)},
                 {"gpu_name", "H100"},
                 {"driver_version", "570"},
                 {"power_limit_watts", "700"},
                 {"read_bandwidth_bytes_per_second", "3e12"}};
    context.update(settings);
    const std::map<std::string, Json> kinds{
        {"Read", {{"clock", "device"}, {"bytes_per_second", 2.9e12}, {"roofline_share", 0.9}}},
        {"Gemm", {{"clock", "device"}, {"bytes_per_second", 1e11}, {"roofline_share", 0.8}}},
        {"Upload", {{"clock", "device"}, {"bytes_per_second", 5e10}}},
        {"Launch", {{"clock", "host"}}}};
    Json rows;
    for (const auto& [family, kind] : kinds) {
      for (int i = 0; i < 6; ++i) {
        const std::string name = fmt::format("{}/n:{}", family, i);
        double time = 100 * std::lognormal_distribution(0.0, 0.004)(engine_);
        for (const auto& [start, factor] : factors) time *= name.starts_with(start) ? factor : 1;
        rows.push_back(kind);
        rows.back().update({{"name", name}, {"real_time", time}, {"time_unit", "us"}});
      }
    }
    std::filesystem::create_directory(folder);
    replace_file(fmt::format("{}/node{}-gpu0.json", folder, card),
                 Json{{"context", context}, {"benchmarks", rows}}.dump());
  }

  void write_all(const std::string& folder, int cards, const Factors& factors = {},
                 const Json& settings = Json::object()) {
    for (int card = 0; card < cards; ++card) write(folder, card, factors, settings);
  }

  // "VERDICT: NOTE" of the hosts that have more to say than "ok".
  std::map<std::string, std::string> verdicts(std::vector<std::string> arguments, int status) {
    arguments.insert(arguments.begin(), {"fleet", "--format=json"});
    const Ran ran = warpwatch(arguments);
    EXPECT_EQ(ran.status, status) << ran.errors;
    json_ = Json::parse(ran.output);
    std::map<std::string, std::string> found;
    for (const Json& card : json_["cards"]) {
      const std::string text =
          card["verdict"].get<std::string>() + ": " + card["note"].get<std::string>();
      if (text != "ok: ") found[card["host"]] = text;
    }
    return found;
  }

  static auto says(const char* host, const char* start) {
    return ::testing::Pair(host, ::testing::StartsWith(start));
  }

  Json json_;

 private:
  std::mt19937 engine_{1};
};

TEST_F(FleetCommand, ASlowCardSaysThatItIsThrottledAndItsClockIsLow) {
  for (const int cards : {2, 8}) {
    for (int card = 0; card < cards; ++card) {
      const bool is_hot = card == 1;
      write("f", card, {{"Gemm", is_hot ? 1.25 : 1}});
      const std::string file = fmt::format("f/node{}-gpu0.json", card);
      Json results = Json::parse(read_text(file, SIZE_MAX));
      for (Json& row : results["benchmarks"])
        row.update({{"sm_clock_mhz", is_hot ? 1600 : 2000}, {"throttled_samples", is_hot ? 5 : 0}});
      replace_file(file, results.dump());
    }
    EXPECT_THAT(verdicts({"f"}, 1).at("node1"),
                HasSubstr("throttled where the others are not, its clock is 20% below"));
  }
}

TEST_F(FleetCommand, EachOddCardIsNamedWithWhatIsOdd) {
  write_all("f", 40);
  EXPECT_TRUE(verdicts({"f"}, 0).empty());
  write("f", 1, {{"Read", 1.1}});
  write("f", 2, {{"Gemm", 1.3}}, {{"power_limit_watts", "400"}});
  write("f", 3, {{"Upload", 1.3}});
  write("f", 4, {{"Launch", 1.3}});
  write("f", 5, {{"Gemm/n:0", 3}});
  write("f", 6, {{"", 2}}, {{"gpu_name", "L4"}});
  const auto found = verdicts({"f"}, 1);
  EXPECT_THAT(found,
              ElementsAre(says("node1", "slow: memory +"), says("node2", "slow: arithmetic +"),
                          says("node3", "slow: host link +"), says("node4", "slow: host +"),
                          says("node6", "unsure: there is no other card")));
  EXPECT_THAT(found.at("node2"), HasSubstr("power or heat: its limit is 400 W"));
  EXPECT_EQ(json_["cards"][3]["gpu_uuid"], "GPU-1") << "the least slow is the last";
  const Json& worst_time = json_["cards"][3]["times"][0];
  EXPECT_THAT(worst_time["name"].get<std::string>(), ::testing::StartsWith("Read/"));
  EXPECT_NEAR(worst_time["value"].get<double>() / worst_time["others"].get<double>(), 1.1, 0.02);
  replace_file(
      "warpwatch.toml",
      "[[rule]]\nmatch = '^Read'\nthreshold = 20\n[[rule]]\nmatch = '^Gemm'\nwarn_only = true");
  EXPECT_THAT(verdicts({"f", "--filter=Read|Gemm"}, 0), ElementsAre(says("node6", "unsure")));
}

TEST_F(FleetCommand, OneOfTwoOrThreeCardsIsNamedToo) {
  for (const int cards : {2, 3}) {
    write_all("f", cards);
    write("f", 1, {{"", 1.1}});
    EXPECT_THAT(verdicts({"f"}, 1), ElementsAre(says("node1", "slow: memory")));
  }
}

TEST_F(FleetCommand, HalfAFleetThatIsSlowIsNotTakenForNoise) {
  write_all("f", 20);
  write_all("f", 10, {{"Read", 1.3}});
  EXPECT_EQ(verdicts({"f"}, 1).size(), 10);
  EXPECT_EQ(json_["summary"], "FAIL: 10 slow, 10 ok");
}

TEST_F(FleetCommand, AnUpgradeIsToldApartFromTheCardsThatDifferFromIt) {
  const Json upgraded{{"driver_version", "580"}};
  write_all("before", 12);
  write("before", 4, {{"", 1.2}});
  write_all("after", 11, {{"Gemm", 0.8}}, upgraded);
  write("after", 2, {{"Gemm", 0.8}, {"Read", 1.1}}, upgraded);
  write("after", 3);
  write("after", 4, {{"Gemm", 0.8}, {"", 1.2}}, upgraded);
  EXPECT_THAT(verdicts({"before", "after"}, 1),
              ElementsAre(says("node11", "missing"), says("node2", "slow: memory"),
                          says("node3", "unsure: not upgraded: driver 570"),
                          says("node4", "ok: slower than the others, as it was")));
  EXPECT_EQ(json_["everywhere"][0]["comparison"]["summary"], "PASS: 6 faster, 18 same");
}

TEST_F(FleetCommand, ARegressionEverywhereFailsAndBlamesNoCard) {
  write_all("before", 8);
  write_all("after", 8, {{"Gemm", 1.2}});
  EXPECT_TRUE(verdicts({"before", "after"}, 1).empty());
  EXPECT_EQ(json_["summary"], "FAIL: 8 ok; and a regression that the cards share");
}

TEST_F(FleetCommand, AnyShareOfSlowCardsFailsARollout) {
  for (const int cards : {1, 2, 4, 8}) {
    for (const char* slowed : {"", "Read", "Gemm/n:0", "Upload", "Launch"}) {
      const std::string before = fmt::format("before{}", cards);
      const std::string after = fmt::format("after{}", cards);
      write_all(before, cards);
      write_all(after, cards);
      EXPECT_TRUE(verdicts({before, after}, 0).empty());
      for (int card = 0; card < cards; ++card) {
        write(after, card, {{slowed, 1.3}});
        SCOPED_TRACE(fmt::format("'{}' on {} of {}", slowed, card + 1, cards));
        verdicts({before, after}, 1);
        if (card + 1 < cards) {
          EXPECT_EQ(json_["summary"],
                    fmt::format("FAIL: {} slow, {} ok", card + 1, cards - card - 1));
        }
      }
    }
  }
}

TEST_F(FleetCommand, CardsThatWereSlowBeforeAreNoRegression) {
  for (const char* folder : {"before", "after"}) {
    write_all(folder, 12);
    write_all(folder, 2, {{"Gemm", 2}});
  }
  EXPECT_THAT(verdicts({"before", "after"}, 0),
              ElementsAre(says("node0", "ok: slower than"), says("node1", "ok: slower than")));
}

TEST_F(FleetCommand, AProgramIsOneWhereverEachHostKeepsIt) {
  for (const char* folder : {"before", "after"}) {
    for (int card = 0; card < 6; ++card)
      write(folder, card, {}, {{"executable", fmt::format("/node{}/bench", card)}});
  }
  verdicts({"before", "after"}, 0);
  EXPECT_EQ(json_["everywhere"][0]["comparison"]["benchmarks"].size(), 24);
}

TEST_F(FleetCommand, ACardThatWasNotComparedIsNoPass) {
  write_all("before", 3);
  write_all("after", 4);
  EXPECT_THAT(verdicts({"before", "after"}, 2),
              ElementsAre(says("node3", "unsure: not compared: it has no earlier results")));
  EXPECT_EQ(json_["summary"], "INCONCLUSIVE: 1 not compared, 3 ok");
  EXPECT_EQ(json_["reasons"], Json({"not_compared"}));
  write("after", 3, {{"", 2}});
  EXPECT_THAT(verdicts({"before", "after"}, 1), ElementsAre(says("node3", "slow")));
  std::filesystem::remove("after/node3-gpu0.json");
  Json shorter = Json::parse(read("after/node1-gpu0.json"));
  shorter["benchmarks"].erase(0);
  replace_file("after/node1-gpu0.json", shorter.dump());
  EXPECT_THAT(verdicts({"before", "after"}, 2),
              ElementsAre(says("node1", "unsure: not compared: it lacks 1")));
  EXPECT_THAT(verdicts({"after"}, 0), ElementsAre(says("node1", "unsure: it lacks 1")));
  shorter["benchmarks"] = {shorter["benchmarks"][0], shorter["benchmarks"][1]};
  replace_file("after/node1-gpu0.json", shorter.dump());
  EXPECT_THAT(verdicts({"after"}, 2),
              ElementsAre(says("node1", "unsure: not compared: it lacks 22")));
}

TEST_F(FleetCommand, CardsOnTheOldDriverComeFirstWhateverTheirModel) {
  for (const char* folder : {"before", "after"}) {
    write_all(folder, 10);
    write_all(folder, 3, {}, {{"gpu_name", "L4"}});
  }
  write("after", 9, {}, {{"driver_version", "580"}});
  EXPECT_EQ(verdicts({"before", "after"}, 2).size(), 9);
  EXPECT_EQ(json_["summary"], "INCONCLUSIVE: 9 not upgraded, 1 ok");
}

TEST_F(FleetCommand, OfTwoRecordingsOfACardTheLaterCounts) {
  write_all("f", 3, {}, {{"date", "2026-01-02"}});
  write("f", 0, {{"", 2}}, {{"gpu_uuid", "GPU-2"}, {"date", "2026-01-03"}});
  EXPECT_THAT(verdicts({"f"}, 1), ElementsAre(says("node0", "slow")));
  write("f", 0, {{"", 2}}, {{"gpu_uuid", "GPU-2"}, {"date", "2026-01-01"}});
  EXPECT_TRUE(verdicts({"f"}, 0).empty());
}

TEST_F(FleetCommand, TracesAreJudgedByTheirTotals) {
  const auto trace = [](const std::string& folder, int card, double first, double second,
                        int calls = 10) {
    Json rows;
    for (const auto& [name, time] : Factors{{"total", first + second + 3},
                                            {"a", first},
                                            {"b", second},
                                            {"c", 1},
                                            {"d", 1},
                                            {"e", 1}})
      rows.push_back({{"name", "Trace/" + name},
                      {"real_time", time},
                      {"time_unit", "ms"},
                      {"clock", "device"},
                      {"calls", calls}});
    std::filesystem::create_directory(folder);
    replace_file(fmt::format("{}/node{}-gpu0.json", folder, card),
                 Json{{"context", {{"gpu_uuid", card}}}, {"benchmarks", rows}}.dump());
  };
  for (int card = 0; card < 3; ++card) {
    trace("before", card, 50, 50);
    trace("after", card, 80, 20);
  }
  EXPECT_TRUE(verdicts({"before", "after"}, 0).empty());
  for (const auto& folders : {std::vector<std::string>{"after"}, {"before", "after"}}) {
    trace("after", 1, 90, 20);
    EXPECT_THAT(verdicts(folders, 1), ElementsAre(says("node1", "slow: overall +9.7%")));
    trace("after", 1, 80, 20, 5);
    EXPECT_THAT(verdicts(folders, 2),
                ElementsAre(says("node1", "unsure: not compared: it made 0.5 times")));
  }
}

TEST_F(FleetCommand, AReportOfManyCardsIsAFleetAndNoHistory) {
  write_all("f", 4);
  write("f", 1, {{"", 2}});
  EXPECT_THAT(warpwatch({"report", "f"}).output,
              AllOf(HasSubstr("no history"), HasSubstr("1 slow, 3 ok")));
}

TEST_F(FleetCommand, ACardThatBrokeOrNeverReportedIsNotLost) {
  write_all("before", 5);
  write_all("f", 5);
  replace_file("f/node1-gpu0.json", read("f/node1-gpu0.json").substr(0, 900));
  replace_file(
      "f/node2-gpu0.json",
      R"({"context": {}, "benchmarks": [{"name": "a", "error_occurred": true, "error_message": "ECC"}]})");
  replace_file("f/node7-gpu3.pending", "");
  replace_file("f/notes.json", "[]");
  for (const auto& folders : {std::vector<std::string>{"f"}, {"before", "f"}}) {
    EXPECT_THAT(verdicts(folders, 1),
                ElementsAre(says("node1", "failed"), says("node2", "failed: a: ECC"),
                            says("node7", "missing")));
    EXPECT_EQ(json_["warnings"].size(), 1);
  }
}

TEST_F(FleetCommand, BadInputIsAClearErrorAndNamesStayText) {
  write_all("f", 3);
  write("f", 0, {{"", 2}}, {{"host_name", "=a|`b`</script>"}});
  write("one", 0);
  write("sustained", 0, {}, {{"load", "sustained"}});
  write("burst", 0, {}, {{"load", "burst"}});
  for (const auto& [arguments, message] : std::map<std::vector<std::string>, std::string>{
           {{"fleet", "nowhere"}, "not a folder"},
           {{"fleet", "one"}, "nothing to compare in one: it has one card"},
           {{"fleet", "f", "--filter=Nothing"}, "passes the filter"},
           {{"fleet", "burst", "sustained"}, "same --load"},
           {{"fleet", "f", "--out=f/node1-gpu0.json"}, "write over an input"}}) {
    const Ran ran = warpwatch(arguments);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.errors, HasSubstr(message));
  }
  EXPECT_EQ(warpwatch({"fleet", "f", "--out=v.md", "--out=v.csv", "--out=v.html"}).status, 1);
  EXPECT_THAT(read("v.md"), HasSubstr("| **slow** | `` =a\\|`b`</script> `` | `GPU-0` |"));
  EXPECT_THAT(read("v.csv"), HasSubstr("\n'=a|"));
  EXPECT_THAT(read("v.html"), Not(HasSubstr("`b`</script>")));
}

TEST_F(FleetCommand, RecordTakesEachCardAndGoesOnAfterOneThatFails) {
  replace_file("program", "#!/bin/sh\n[ $CUDA_VISIBLE_DEVICES != 4 ] && exec " +
                              shell_word(subject_) + " \"$@\"");
  std::filesystem::permissions("program", std::filesystem::perms::owner_all);
  Command call =
      command({"record", "--each-gpu", "--rounds=1", "--out=f", "--", "./program"}, "a=100;b=100");
  call.environment["CUDA_VISIBLE_DEVICES"] = "2,4,5";
  EXPECT_EQ(run(call).status, 2);
  EXPECT_THAT(warpwatch({"fleet", "f"}).output,
              AllOf(HasSubstr("-gpu4.json, has not finished"), HasSubstr("FAIL: 1 missing, 2 ok")));
}

TEST_F(FleetCommand, RecordNeverReplacesTheFileOfAnotherCard) {
  const auto record = [&](const char* chosen, const std::string& uuid = "") {
    Command call =
        command({"record", "--each-gpu", "--rounds=1", "--out=f", "--", subject_}, "a=100;b=100");
    if (!uuid.empty()) call.arguments.push_back("--benchmark_context=gpu_uuid=" + uuid);
    call.environment["CUDA_VISIBLE_DEVICES"] = chosen;
    EXPECT_EQ(run(call).status, 0);
    verdicts({"f"}, 0);
    EXPECT_TRUE(json_["warnings"].empty());
    return json_["cards"].size();
  };
  EXPECT_EQ(record("GPU-a,GPU-b"), 2);
  EXPECT_EQ(record("GPU-c"), 3);
  EXPECT_EQ(record("GPU-a,GPU-b"), 3);
  // Other hosts of this name.
  EXPECT_EQ(record("0", "GPU-10"), 4);
  EXPECT_EQ(record("0", "GPU-1"), 5);
  EXPECT_EQ(record("0", "GPU-10"), 5);
  EXPECT_EQ(record("0"), 6);
}

}  // namespace
}  // namespace warpwatch::test
