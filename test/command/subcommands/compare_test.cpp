#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

class Compare : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    std::filesystem::copy(source("test/command/data"), ".");
  }

  static Ran compare(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"compare", "base.json", "new.json"});
    return warpwatch(flags);
  }
};

TEST_F(Compare, TablesMatchTheirGoldenFiles) {
  EXPECT_EQ(compare().output, read("expected.txt"));
  EXPECT_EQ(compare({"--format=markdown"}).output, read("expected.md"));
  EXPECT_EQ(compare({"--out=verdicts.csv"}).status, 1);
  EXPECT_EQ(read("verdicts.csv"), read("expected.csv"));
}

TEST_F(Compare, JsonHasTheContractsFields) {
  const Ran ran = compare({"--format=json", "--filter=slowed"});
  const auto rows = nlohmann::json::parse(ran.output)["benchmarks"];
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["name"], "Gemm/slowed");
  EXPECT_EQ(rows[0]["verdict"], "slower");
  EXPECT_EQ(rows[0]["base_ns"], 100'000);
  EXPECT_EQ(rows[0]["new_ns"], 125'000);
  EXPECT_EQ(rows[0]["ratio"], 1.25);
}

TEST_F(Compare, JsonGivesReasonsAsCodes) {
  using nlohmann::json;
  const json failing = json::parse(compare({"--format=json"}).output);
  EXPECT_EQ(failing["reasons"], json({"error", "slower"}));
  EXPECT_EQ(failing["benchmarks"][1]["reasons"], json({"assumed_noise", "slower"}));
  EXPECT_EQ(json::parse(compare({"--format=json", "--filter=borderline"}).output)["reasons"],
            json::array());
}

TEST_F(Compare, ADamagedFileOfAFolderIsNoPassButAStrayOneIs) {
  std::filesystem::create_directory("side");
  std::filesystem::copy("base.json", "side");
  replace_file("side/settings.json", "// Not results.\n{\"a\": 1}");
  EXPECT_EQ(warpwatch({"compare", "base.json", "side", "--filter=Gemm"}).status, 0);
  replace_file("side/second.json", std::string(4096, '\0'));
  const Ran ran = warpwatch({"compare", "base.json", "side", "--filter=Gemm"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.output, HasSubstr("second.json is damaged"));
}

TEST_F(Compare, ProgramsWithWindowsPathsAreToldApartByTheirNames) {
  for (const auto& [side, program, time] :
       {std::tuple{"old", "a", 10}, {"old", "b", 900}, {"new", "a", 30}, {"new", "b", 900}}) {
    const std::filesystem::path folder = side;
    std::filesystem::create_directory(folder);
    const nlohmann::json results{
        {"context", {{"executable", std::string("C:\\") + side + "\\" + program + ".exe"}}},
        {"benchmarks", {{{"name", "serial"}, {"real_time", time}}}}};
    replace_file(folder / (std::string(program) + ".json"), results.dump());
  }
  EXPECT_THAT(warpwatch({"compare", "old", "new"}).output,
              AllOf(HasSubstr("serial [a.exe]"), HasSubstr("FAIL: 1 slower, 1 same")));
}

TEST_F(Compare, TheFlagOverridesThePolicyFile) {
  replace_file("warpwatch.toml", "\xEF\xBB\xBFthreshold = 40\r\n");
  EXPECT_EQ(compare({"--filter=Gemm"}).status, 0);
  EXPECT_EQ(compare({"--filter=Gemm", "--threshold=10"}).status, 1);
}

TEST_F(Compare, ACounterIsJudgedInItsOwnDirection) {
  EXPECT_EQ(compare({"--filter=Gemm", "--metric=bytes_per_second"}).status, 1);
  EXPECT_EQ(compare({"--filter=Gemm", "--metric=bytes_per_second", "--better=lower"}).status, 0);
}

TEST_F(Compare, AGuessedDirectionNeverPassesACounterThatMoved) {
  const auto status = [](const std::string& metric, double changed,
                         const std::string& flag = "--all") {
    for (const auto& [file, value] : {std::pair{"1.json", 90.0}, {"2.json", changed}}) {
      replace_file(file, nlohmann::json{{"benchmarks", {{{"name", "a"}, {metric, value}}}}}.dump());
    }
    return warpwatch({"compare", "1.json", "2.json", "--metric=" + metric, flag}).status;
  };
  for (const char* rate : {"ops per second", "IOPS", "fps", "GBps", "bytes_per_second"}) {
    EXPECT_EQ(status(rate, 30), 1) << rate;
    EXPECT_EQ(status(rate, 270), 0) << rate;
  }
  EXPECT_EQ(status("workspace_bytes", 30), 0);
  EXPECT_EQ(status("miss_rate", 270), 2);
  EXPECT_EQ(status("misses_per_second", 270), 2);
  EXPECT_EQ(status("score", 30), 2);
  EXPECT_EQ(status("score", 90), 0);
  EXPECT_EQ(status("miss_rate", 270, "--better=lower"), 1);
}

TEST_F(Compare, TwoVariantsOfOneRun) {
  replace_file(
      "run.json",
      R"({"benchmarks": [{"name": "Scalar/8", "real_time": 40}, {"name": "Simd/8", "real_time": 10}]})");
  EXPECT_THAT(
      warpwatch({"compare", "run.json", "--base-variant=Scalar", "--new-variant=Simd"}).output,
      AllOf(HasSubstr("-75.0%"), HasSubstr("[Scalar vs. Simd]/8"), HasSubstr("PASS: 1 faster")));
  EXPECT_THAT(
      warpwatch({"compare", "run.json", "--base-variant=Scalar", "--new-variant=Avx"}).errors,
      HasSubstr("'Avx' matches no benchmark"));
  const auto verdict =
      nlohmann::json::parse(warpwatch({"compare", "run.json", "--base-variant=Scalar/8",
                                       "--new-variant=Simd/8", "--format=json"})
                                .output);
  EXPECT_EQ(verdict.at("families").at(0).at("name"), "[Scalar/8 vs. Simd/8]");
}

TEST_F(Compare, ALoneRunOnTheCpuNeedsMoreToFail) {
  const auto status = [](int time) {
    for (const auto& [file, value] : {std::pair{"1.json", 100}, {"2.json", time}}) {
      replace_file(file,
                   nlohmann::json{
                       {"benchmarks", {{{"name", "a"}, {"real_time", value}, {"cpu_time", value}}}}}
                       .dump());
    }
    return warpwatch({"compare", "1.json", "2.json"}).status;
  };
  EXPECT_EQ(status(107), 0);
  EXPECT_EQ(status(111), 1);
}

TEST_F(Compare, ReadsFoldersStandardInputAndRecordings) {
  std::filesystem::create_directory("runs");
  for (const char* name : {"runs/1.json", "runs/2.JSON"}) std::filesystem::copy("base.json", name);
  replace_file("runs/notes.txt", "not results");
  replace_file("runs/machine.json", R"({"cores": 8})");
  const Ran piped = run({{"sh", "-c", "\"$0\" compare runs - < base.json", built("warpwatch")}});
  EXPECT_EQ(piped.status, 0);
  EXPECT_THAT(piped.output, AllOf(HasSubstr("2 of the base, 1 of the new"),
                                  HasSubstr("left out runs/machine.json")));
  EXPECT_THAT(
      warpwatch({"compare", "recording-format-1.json", "base.json"}).output,
      AllOf(HasSubstr("2 of the base"), HasSubstr("driver_version: 570.1, 580.2 -> 570.1")));
}

TEST_F(Compare, AWarningThatProcessesRepeatIsGivenOnce) {
  using nlohmann::json;
  std::filesystem::create_directory("runs");
  json results = json::parse(read("base.json"));
  for (int process = 0; const char* said : {"others (1) share it", "others (3) share it",
                                            "others (2) share it; it is hot", "it is old"}) {
    results["context"]["warnings"] = said;
    replace_file(fmt::format("runs/{}.json", ++process), results.dump());
  }
  const Ran ran = warpwatch({"compare", "base.json", "runs", "--format=json"});
  EXPECT_EQ(json::parse(ran.output)["warnings"],
            json({"in runs, it is old", "in runs, others (2) share it; it is hot"}));
}

TEST_F(Compare, WarningsThatDifferInAnotherNumberAreAllGiven) {
  using nlohmann::json;
  std::filesystem::create_directory("runs");
  json results = json::parse(read("base.json"));
  for (const int status : {1, 2, 139}) {
    results["context"]["warnings"] = fmt::format("status {}", status);
    replace_file(fmt::format("runs/{}.json", status), results.dump());
  }
  const Ran ran = warpwatch({"compare", "base.json", "runs", "--format=json"});
  EXPECT_EQ(json::parse(ran.output)["warnings"],
            json({"in runs, status 1", "in runs, status 139", "in runs, status 2"}));
}

TEST_F(Compare, BadUsageExitsTwoAndLeavesFilesAlone) {
  replace_file("kept.txt", "kept");
  const std::string base = read("base.json");
  for (const auto& [flag, message] :
       std::map<std::string, std::string>{{"--threshold=-1", "expected a percentage"},
                                          {"--format=xml", "markdown"},
                                          {"--filter=(", "regular expression"},
                                          {"--filter=Nothing", "nothing to compare"},
                                          {"--metric=none", "has none"},
                                          {"--policy=missing.toml", "missing.toml"},
                                          {"--out=base.json", "write over an input"},
                                          {"--nonsense", "--nonsense"}}) {
    const Ran ran = compare({"--out=kept.txt", flag});
    EXPECT_EQ(ran.status, 2) << flag;
    EXPECT_THAT(ran.errors, HasSubstr(message));
  }
  EXPECT_EQ(warpwatch({}).status, 2);
  EXPECT_EQ(warpwatch({"compare", "base.json"}).status, 2);
  EXPECT_EQ(warpwatch({"compare", "base.json", "missing.json"}).status, 2);
  EXPECT_EQ(read("kept.txt"), "kept");
  EXPECT_EQ(read("base.json"), base);
}

// A block that starts with "$ build/warpwatch" shows that command's output; "..." leaves some out.
TEST_F(Compare, TheManualsExamplesAreTrue) {
  std::filesystem::current_path(source(""));
  std::vector<std::filesystem::path> pages(std::filesystem::recursive_directory_iterator("docs"),
                                           {});
  pages.emplace_back("README.md");
  int examples = 0;
  for (const auto& page : pages) {
    if (page.extension() != ".md") continue;
    std::optional<std::string> output;
    for (const std::string& line : split(read(page), '\n')) {
      constexpr std::string_view kPrompt = "$ build/warpwatch ";
      if (line.starts_with(kPrompt)) {
        output =
            run({{"sh", "-c", "\"$0\" " + line.substr(kPrompt.size()), built("warpwatch")}}).output;
        ++examples;
      } else if (line.starts_with("```")) {
        output.reset();
      } else if (output && trim(line) != "...") {
        EXPECT_THAT(*output, HasSubstr(line + "\n")) << page;
      }
    }
  }
  EXPECT_GT(examples, 0);
}

}  // namespace
}  // namespace warpwatch::test
