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

TEST_F(Compare, TheFlagOverridesThePolicyFile) {
  replace_file("warpwatch.toml", "\xEF\xBB\xBFthreshold = 40\r\n");
  EXPECT_EQ(compare({"--filter=Gemm"}).status, 0);
  EXPECT_EQ(compare({"--filter=Gemm", "--threshold=10"}).status, 1);
}

TEST_F(Compare, ACounterIsJudgedInItsOwnDirection) {
  EXPECT_EQ(compare({"--filter=Gemm", "--metric=bytes_per_second"}).status, 1);
  EXPECT_EQ(compare({"--filter=Gemm", "--metric=bytes_per_second", "--better=lower"}).status, 0);
}

TEST_F(Compare, ReadsFoldersStandardInputAndRecordings) {
  std::filesystem::create_directory("runs");
  for (const char* name : {"runs/1.json", "runs/2.JSON"}) std::filesystem::copy("base.json", name);
  replace_file("runs/notes.txt", "not results");
  const Ran piped = run({{"sh", "-c", "\"$0\" compare runs - < base.json", built("warpwatch")}});
  EXPECT_EQ(piped.status, 0);
  EXPECT_THAT(piped.output, HasSubstr("2 of the base, 1 of the new"));
  EXPECT_THAT(
      warpwatch({"compare", "recording-format-1.json", "base.json"}).output,
      AllOf(HasSubstr("2 of the base"), HasSubstr("driver_version: 570.1, 580.2 -> 570.1")));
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
