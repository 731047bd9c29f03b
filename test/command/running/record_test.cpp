#include <csignal>

#include "command/formats/reader.h"
#include "command/model/series.h"
#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

using Record = CommandTest;

TEST_F(Record, KeepsEachProcessApartInOneFile) {
  const Ran ran = warpwatch(
      {"record", "--out=r.json", "--rounds=3", "--", subject_, "--benchmark_repetitions=2"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.errors, HasSubstr("Round 2 of 3 done; about"));
  const auto json = nlohmann::json::parse(read("r.json"));
  EXPECT_TRUE(json["context"].contains("num_cpus"));
  EXPECT_EQ(json["benchmarks"].back()["process_index"], 2);
  const auto processes = read_run("r.json").processes;
  ASSERT_EQ(processes.size(), 3);
  EXPECT_NEAR(processes[2].measurements.at(0).value, 100'000, 1e-6);
  EXPECT_NE(log().at(0)[2], log().at(1)[2]);
}

TEST_F(Record, TwoRunsIntoOneNewFileBothKeepTheirResults) {
  // The inner run starts and ends while the outer one lists its benchmarks.
  replace_file("both", "#!/bin/sh\n[ -e r.json ] || SUBJECT=a=7 " + built("warpwatch") +
                           " record --out=r.json -- " + subject_ + " 2>/dev/null\nexec " +
                           subject_ + " \"$@\"\n");
  const Ran ran = warpwatch({"record", "--out=r.json", "--", "sh", "both"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.errors,
              HasSubstr("another run has written r.json, so this one is in r.json.partial"));
  EXPECT_NEAR(read_run("r.json").processes.at(4).measurements.at(0).value, 7'000, 1e-6);
  EXPECT_NEAR(read_run("r.json.partial").processes.at(4).measurements.at(0).value, 100'000, 1e-6);
}

TEST_F(Record, ACrashKeepsWhatRanAndTheEarlierFile) {
  replace_file("r.json", "earlier");
  const Ran ran = warpwatch({"record", "--out=r.json", "--", subject_}, "a=100;b=crash;c=100");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.errors, AllOf(HasSubstr("failed: b/"), HasSubstr("r.json.partial")));
  EXPECT_EQ(read("r.json"), "earlier");
  const auto kept = read_run("r.json.partial");
  EXPECT_EQ(align({&kept}).size(), 3);
}

TEST_F(Record, CtrlCKeepsTheFinishedRoundsAndLeavesNoChild) {
  // Hangs in its third round, after the listing and two runs.
  const std::string script =
      R"sh(echo >> runs; [ $(wc -l < runs) -gt 3 ] && export SUBJECT=a=hang; exec "$0" "$@")sh";
  Command recording = command({"record", "--out=r.json", "--", "sh", "-c", script, subject_});
  recording.arguments.insert(recording.arguments.begin(),
                             {"sh", "-c", R"(echo $$; exec "$0" "$@")"});
  Child child(recording);
  const pid_t recorder = std::stoi(child.read_line(std::chrono::seconds(20)).value_or(""));
  while (log().size() < 3) ASSERT_FALSE(child.wait(std::chrono::milliseconds(10)));
  kill(recorder, SIGINT);
  EXPECT_EQ(child.wait(std::chrono::seconds(20)).value_or(Exit()).code, 130);
  EXPECT_EQ(read_run("r.json").processes.size(), 2);
  EXPECT_TRUE(ends(std::stoi(log().back()[2])));
}

TEST_F(Record, RefusesAtOnceWhatCannotWork) {
  for (const auto& [program, message] : std::map<std::vector<std::string>, std::string>{
           {{"/no/such/program"}, "cannot run"},
           {{"true"}, "lists no benchmarks"},
           {{"echo"}, "wrote no results"},
           {{subject_, "--nonsense"}, "--nonsense"},
           {{subject_, "--benchmark_out=x"}, "leave out"}}) {
    std::vector<std::string> arguments{"record", "--out=r.json", "--"};
    arguments.insert(arguments.end(), program.begin(), program.end());
    const Ran ran = warpwatch(arguments);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.errors, HasSubstr(message));
  }
  EXPECT_EQ(warpwatch({"record", "--out=no/folder/r.json", "--", subject_}).status, 2);
  EXPECT_TRUE(log().empty());
  EXPECT_FALSE(std::filesystem::exists("r.json"));
}

}  // namespace
}  // namespace warpwatch::test
