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

TEST_F(Gate, InterleavesAndRerunsOnlyTheUndecided) {
  const Gated gated = gate("a=100;a.*=110;ab=100", "a=100;a.*=noisy;ab=100", {"--rounds=6"});
  EXPECT_EQ(gated.status, 0) << gated.output;
  EXPECT_EQ(order_of("ab"), "BHHBBH");
  EXPECT_EQ(order_of("a.*"), "BHHBBHHBBHHB");
  EXPECT_EQ(gated.row("a.*")["verdict"], "unsure");
  EXPECT_EQ(read_run(gated.json["results"].get<std::string>() + "/head.json").processes.size(), 6);
}

TEST_F(Gate, RepeatsAShortHostCallInItsRerunsUnlessTheUserSaysHowOften) {
  // One benchmark, of so many milliseconds or a fifth more in turn.
  replace_file("program.sh", R"(
    for word; do case $word in --benchmark_list*) echo a; exit;; --benchmark_out=*) out=${word#*=}; esac; done
    printf %s "${BENCHMARK_REPETITIONS:--}" >> "asked$SUBJECT_TAG"
    ns=$(($2 * (1000000 + $(wc -c < "asked$SUBJECT_TAG") % 2 * $3)))
    printf '{"benchmarks": [{"name": "a", "clock": "%s", "real_time": %s, "steady_ns": %s}]}' "$1" $ns $ns > "$out")");
  const auto asked = [](const std::string& row, const std::string& setting = "UNUSED=1") {
    const std::string program = "sh program.sh " + row;
    const Ran ran = warpwatch({"gate", "--rounds=4", "--base=" + program + " 200000",
                               "--head=" + program + " -200000", "--base-env=SUBJECT_TAG=B",
                               "--head-env=" + setting});
    EXPECT_EQ(ran.status, 0) << ran.output << ran.errors;
    const std::string both = read("askedB") + ' ' + read("asked");
    for (const char* file : {"askedB", "asked"}) std::filesystem::remove(file);
    return both;
  };
  EXPECT_EQ(asked("host 1"), "---6 ---6");
  EXPECT_EQ(asked("host 150"), "---3 ---3");
  EXPECT_EQ(asked("host 900"), "---- ----");
  EXPECT_EQ(asked("device 1"), "---- ----");
  EXPECT_EQ(asked("process 1"), "---- ----");
  EXPECT_EQ(asked("host 1", "BENCHMARK_REPETITIONS=2"), "---6 2222");
}

TEST_F(Gate, StopsRerunningWhenTheBudgetEnds) {
  EXPECT_EQ(gate("a=noisy;b=100", "a=noisy;b=200", {"--budget=0"}).status, 1);
  EXPECT_EQ(order_of("a").size(), 6);
}

TEST_F(Gate, ABudgetThatIsGivenAlsoEndsWhatLooksSlower) {
  const std::string slow = R"(sh -c 'sleep 0.2; exec "$0" "$@"' )" + shell_word(subject_);
  const Ran ran = warpwatch({"gate", "--base=" + slow, "--head=" + slow, "--budget=0.4",
                             "--base-env=SUBJECT=a=100", "--head-env=SUBJECT=a=200"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, HasSubstr("Processes: 4 of the base, 4 of the new."));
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
  const Gated gated = gate("a=100", "a=100",
                           {"--base-env=SUBJECT_MANY=2000", "--head-env=SUBJECT_MANY=2000",
                            "--base-env=SUBJECT_NOISE=0", "--rounds=4"});
  EXPECT_EQ(gated.status, 0);
  EXPECT_GE(std::ranges::count_if(gated.json["benchmarks"],
                                  [](const auto& row) { return row["new_samples"].size() == 4; }),
            2000);
}

TEST_F(Gate, NoFilterOrRuleHidesACrashOutsideTheBenchmarks) {
  replace_file("warpwatch.toml", "[[rule]]\nmatch = '.'\nwarn_only = true");
  const Gated gated =
      gate("a=100;b=100", "a=100;b=100", {"--head-env=SUBJECT_EXIT=3", "--filter=^a"});
  EXPECT_EQ(gated.status, 1);
  EXPECT_EQ(gated.row("(the program)")["fails"], true);
}

TEST_F(Gate, ASideTakesArgumentsAndWrappersThatDecorateLinesWork) {
  for (const char* wrapper : {R"(| sed "s/^/0: /")", R"(| sed "s/$/\r/")", "; echo a log line"}) {
    const auto side = [&](const char* times) {
      return "env SUBJECT=" + shell_word(times) + " sh -c " +
             shell_word(std::string(R"("$0" "$@" )") + wrapper) + " " + shell_word(subject_);
    };
    const Ran ran = warpwatch({"gate", "--base=" + side("a\xB5=100;b=1;c=1"),
                               "--head=" + side("a\xB5=150;b=1;c=1"), "--filter=^[ab]"});
    EXPECT_THAT(ran.output,
                AllOf(HasSubstr("FAIL: 1 slower, 1 same"), HasSubstr("3 to 6 of the new")))
        << wrapper << ran.errors;
  }
}

TEST_F(Gate, AMistypedLibraryPathDoesNotCompareALibraryWithItself) {
  std::filesystem::create_directories("new/lib");
  for (const std::string flag :
       {"--head-env=LD_LIBRARY_PATH=typo/lib",
        "--base-env=LD_LIBRARY_PATH=typo/lib:", "--head-env=LD_PRELOAD=libm.so.6 typo/lib"}) {
    const Gated gated = gate("a=100", "a=100", {flag});
    EXPECT_EQ(gated.status, 2) << flag;
    EXPECT_THAT(gated.errors, HasSubstr("'typo/lib', which does not exist"));
  }
  for (const std::string setting :
       {"LD_LIBRARY_PATH=new/lib64:new/lib", "LD_LIBRARY_PATH=$ORIGIN/lib",
        "LD_LIBRARY_PATH=", "LD_PRELOAD=libm.so.6"})
    EXPECT_EQ(gate("a=100", "a=100", {"--head-env=" + setting}).status, 0) << setting;
  EXPECT_EQ(gate("a=100", "a=100", {"--head-dir=new", "--head-env=LD_LIBRARY_PATH=lib"}).status, 0);
}

TEST_F(Gate, ARerunThatRanNothingIsAnErrorInTheProgramsWords) {
  // As ssh does, this joins its arguments for another shell.
  const std::string side = R"(sh -c 'sh -c "$0 $*"' )" + shell_word(subject_);
  const Ran ran =
      warpwatch({"gate", "--base=" + side, "--head=" + side, "--head-env=SUBJECT=a=200"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.errors,
              AllOf(HasSubstr("did not run a/"), HasSubstr("yntax error"), HasSubstr("quote")));
}

TEST_F(Gate, WhatAGarbledFilterLosesAfterACrashIsNotTakenForNew) {
  const auto gate_through = [&](const std::string& script) {
    const std::string side = "sh -c " + shell_word(script) + " " + shell_word(subject_);
    return warpwatch({"gate", "--base=" + side, "--head=" + side, "--budget=0",
                      "--base-env=SUBJECT=a=100;b=crash;c=100",
                      "--head-env=SUBJECT=a=100;b=100;c=100"});
  };
  const Ran garbled = gate_through(R"(sh -c "$0 $*")");
  EXPECT_EQ(garbled.status, 2);
  EXPECT_THAT(garbled.output, AllOf(HasSubstr("2 may hide a regression"), HasSubstr("quote")));
  EXPECT_THAT(gate_through(R"(echo a log line; exec "$0" "$@")").output,
              HasSubstr("PASS: 1 added, 2 same"));
}

TEST_F(Gate, AProgramThatWritesLateIsNotHung) {
  const std::string late = R"(sh -c 'case $1 in *list*) ;; *) sleep 1.3;; esac; exec "$0" "$@"' )" +
                           shell_word(subject_);
  const Ran ran =
      warpwatch({"gate", "--base=" + late, "--head=" + late, "--timeout=1", "--rounds=1"},
                "a=1;b=1;c=1;d=1;e=1");
  EXPECT_EQ(ran.status, 0) << ran.output << ran.errors;
}

TEST_F(Gate, AHeadThatHangsAtItsStartIsWaitedForOnce) {
  const std::string hangs =
      R"(sh -c 'case $1 in *list*) exec "$0" "$@";; esac; echo >> starts; sleep 100' )" +
      shell_word(subject_);
  const Ran ran =
      warpwatch({"gate", "--base=" + subject_, "--head=" + hangs, "--timeout=2"}, "a=1;b=1;c=1");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, HasSubstr("hung for 2 s"));
  EXPECT_EQ(read("starts"), "\n");
}

TEST_F(Gate, ItsRawResultsCompareAsPairs) {
  ASSERT_EQ(gate("a=noisy", "a=noisy", {"--results=raw"}).json["summary"], "PASS: 1 same");
  EXPECT_THAT(warpwatch({"compare", "raw/base.json", "raw/head.json"}).output,
              AllOf(HasSubstr("PASS: 1 same"), Not(HasSubstr("warpwatch_"))));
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
