#include "command/running/gate.h"

#include "command/formats/reader.h"
#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

constexpr const char* kSuffix = "/iterations:1/manual_time";

class Gate : public CommandTest {
 protected:
  struct Gated : Ran {
    nlohmann::json json;

    [[nodiscard]] nlohmann::json row(const std::string& name) const {
      for (const auto& each : json.at("benchmarks")) {
        if (each["name"] == name + kSuffix || each["name"] == name) return each;
      }
      throw std::runtime_error("no verdict on " + name + " in " + output);
    }
  };

  [[nodiscard]] Gated gate(const std::string& base, const std::string& head,
                           const std::vector<std::string>& more = {}) const {
    std::vector<std::string> arguments{"gate",
                                       "--format=json",
                                       "--base=" + subject_,
                                       "--head=" + subject_,
                                       "--base-env=SUBJECT=" + base,
                                       "--head-env=SUBJECT=" + head,
                                       "--base-env=SUBJECT_TAG=B",
                                       "--head-env=SUBJECT_TAG=H"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const Ran ran = warpwatch(arguments);
    return {ran, nlohmann::json::parse(ran.output, nullptr, false)};
  }

  // Who ran the benchmark, in order.
  static std::string order_of(const std::string& name) {
    std::string order;
    for (const auto& entry : log()) order += entry[1] == name ? entry[0] : "";
    return order;
  }
};

TEST(GateLooks, GrowAndEndAtTheMostRounds) {
  EXPECT_THAT(gate_looks(16), ElementsAre(3, 6, 10, 16));
  EXPECT_THAT(gate_looks(7), ElementsAre(3, 6, 7));
  EXPECT_THAT(gate_looks(1), ElementsAre(1));
}

TEST_F(Gate, InterleavesAndRerunsOnlyTheUndecided) {
  const Gated gated = gate("a=100;a.*=noisy;ab=100", "a=100;a.*=noisy;ab=100", {"--rounds=6"});
  EXPECT_EQ(gated.status, 0);
  EXPECT_EQ(order_of("ab"), "BHHBBH");
  EXPECT_EQ(order_of("a.*"), "BHHBBHHBBHHB");
  EXPECT_EQ(gated.row("a.*")["verdict"], "unsure");
  EXPECT_EQ(read_run(gated.json["results"].get<std::string>() + "/head.json").processes.size(), 6);
}

TEST_F(Gate, StopsRerunningWhenTheBudgetEnds) {
  EXPECT_EQ(gate("a=noisy;b=100", "a=noisy;b=200", {"--budget=0"}).status, 1);
  EXPECT_EQ(order_of("a").size(), 6);
}

TEST_F(Gate, ConfirmsARegressionAndItsCommandReproducesIt) {
  const std::string name = "f<a, b>(it's $x [1] {2} | ^+?\\)";
  const Gated gated =
      gate("a=100;b=100;" + name + "=100", "a=100;b=110;" + name + "=150", {"--threshold=7"});
  EXPECT_EQ(gated.status, 1);
  EXPECT_EQ(gated.json["summary"], "FAIL: 2 slower, 1 same");
  EXPECT_EQ(gated.row(name)["new_samples"].size(), 6);
  const Ran again =
      run({{"sh", "-c", gated.json["reproduce"]}, {{"PATH", built("") + ":/usr/bin:/bin"}}});
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.output, HasSubstr("FAIL: 1 slower\n"));
}

TEST_F(Gate, ACrashHangOrWrongResultNamesItsBenchmarkAndTheOthersStillRun) {
  for (const auto& [fault, message] :
       std::map<std::string, std::string>{{"crash", "signal 9"},
                                          {"hang", "hung for 2 s"},
                                          {"error", "wrong result"},
                                          {"crash_after_first", "passes alone"}}) {
    const Gated gated = gate("a=100;b=100;c=100", "a=100;b=" + fault + ";c=100", {"--timeout=2"});
    EXPECT_EQ(gated.status, 1) << fault;
    EXPECT_EQ(gated.json["summary"], "FAIL: 1 failed, 2 same");
    EXPECT_THAT(gated.row("b")["note"].get<std::string>(), HasSubstr(message));
  }
  for (const auto& entry : log()) EXPECT_TRUE(ends(std::stoi(entry[2])));
}

TEST_F(Gate, AnUnexplainedExitStatusFails) {
  const Gated gated = gate("a=100", "a=100", {"--head-env=SUBJECT_EXIT=3"});
  EXPECT_EQ(gated.status, 1);
  EXPECT_THAT(gated.row("(the program)")["note"].get<std::string>(), HasSubstr("status 3"));
}

TEST_F(Gate, ShowsWhatWasAddedRemovedAndMended) {
  const Gated gated = gate("a=100;old=100;b=crash", "a=100;b=100;new=100");
  EXPECT_EQ(gated.status, 0);
  EXPECT_EQ(gated.json["summary"], "PASS: 1 removed, 2 added, 1 same");
}

TEST_F(Gate, CrashesInTheBaseDoNotHideARegressionBehindThem) {
  const Gated gated = gate("a=crash;b=crash;c=crash;d=100", "a=100;b=100;c=100;d=150");
  EXPECT_EQ(gated.json["summary"], "FAIL: 1 slower, 3 added");
}

TEST_F(Gate, ThousandsOfNamesFit) {
  const Gated gated =
      gate("a=100", "a=100",
           {"--base-env=SUBJECT_MANY=2000", "--head-env=SUBJECT_MANY=2000", "--rounds=4"});
  EXPECT_EQ(gated.status, 0);
  EXPECT_EQ(std::ranges::count_if(gated.json["benchmarks"],
                                  [](const auto& row) { return row["new_samples"].size() == 4; }),
            2000);
}

TEST_F(Gate, TheBaseCanBeARecording) {
  ASSERT_EQ(warpwatch({"record", "--out=base.json", "--", subject_}, "a=100;b=100").status, 0);
  const Ran ran =
      warpwatch({"gate", "--base=base.json", "--head=" + subject_, "--", "--benchmark_filter=^a/"},
                "a=120;b=100");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, HasSubstr("FAIL: 1 slower\n"));
}

TEST_F(Gate, AGpuBenchmarkThatDidNotRunCannotPass) {
  replace_file("base.json",
               R"({"benchmarks": [{"name": "a/iterations:1/manual_time", "real_time": 1e5},
                                {"name": "gpu", "skipped": true, "no_gpu": true, "skip_message": "no driver"}]})");
  const Ran ran = warpwatch({"gate", "--base=base.json", "--head=" + subject_});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.errors, HasSubstr("did not run: no driver"));
}

}  // namespace
}  // namespace warpwatch::test
