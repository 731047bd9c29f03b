#include "command/rendering/terminal.h"

#include <fmt/format.h>
#include <rapidcheck.h>

#include "support/pattern.h"
#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

size_t widest_line_of(const std::string& text) {
  size_t widest = 0;
  for (const std::string& line : split(text, '\n'))
    widest = std::max<size_t>(
        widest, std::ranges::count_if(line, [](char byte) { return (byte & 0xC0) != 0x80; }));
  return widest;
}

std::string any_text(const std::vector<std::string>& pieces) {
  std::string text;
  for (const auto& piece :
       *rc::gen::scale(3, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))))
    text += piece;
  return text;
}

TEST(Terminal, WrappedTextFitsAndLosesOnlySpaces) {
  EXPECT_TRUE(rc::check([] {
    std::string text = any_text({"a", "bcdefgh", "µ", "/", " ", "  ", "ijklmnopqrstuvwxyz", "\n"});
    const size_t columns = *rc::gen::inRange<size_t>(40, 70);
    std::string fitted = wrapped(text, columns);
    RC_ASSERT(widest_line_of(fitted) <= columns);
    for (std::string* each : {&text, &fitted})
      std::erase_if(*each, [](char byte) { return byte == ' ' || byte == '\n'; });
    RC_ASSERT(fitted == text);
  }));
  const std::string first = "\x1b[1;31mslower\x1b[0m by a quarter, and this is the row";
  EXPECT_EQ(wrapped(first + " Sgemm/cublas/m:150/n:2/k:256/batch:10000/manual_time\n", 40),
            first + "\n    Sgemm/cublas/m:150/n:2/k:256/\n    batch:10000/manual_time\n");
}

TEST(Terminal, AWrappedCommandIsTheSameToAShell) {
  const std::vector<std::string> words{
      "printf", "[%s]", "", "it's $x", std::string(90, 'a') + " ä'\t" + std::string(50, '\''),
      "--b"};
  for (const size_t columns : {0, 30, 41, 80}) {
    const std::string command = wrapped(wrapped_command(shell_line(words), columns), columns);
    EXPECT_EQ(run({{"sh", "-c", command}}).output, run({words}).output) << command;
  }
}

class InTerminal : public CommandTest {
 protected:
  // Thirty benchmarks with long names, which all get slower.
  [[nodiscard]] std::vector<std::string> failing_gate() const {
    std::vector<std::string> words{built("warpwatch"), "gate", "--rounds=3", "--base=" + subject_,
                                   "--head=" + subject_};
    for (const auto& [side, time] : {std::pair("base", 100), {"head", 150}}) {
      replace_file(side, fmt::format("for i in $(seq 30); do "
                                     "SUBJECT=\"$SUBJECT${{SUBJECT:+;}}Family/variant/"
                                     "first_axis:1000/second_axis:2000/third_axis:$i={}\"; done\n"
                                     "export SUBJECT; exec {} \"$@\"",
                                     time, shell_word(subject_)));
      words.push_back(fmt::format("--{0}=sh {0}", side));
    }
    return words;
  }
};

TEST_F(InTerminal, AVerdictFitsTheScreenAndEndsWithItsConclusion) {
  const Ran ran = run(
      {{"script", "-qec",
        "stty cols 80 rows 40 -onlcr; " + shell_line(failing_gate()) + " 2>/dev/null", "/dev/null"},
       {{"NO_COLOR", "1"}, {"SHELL", "/bin/sh"}}});
  EXPECT_EQ(ran.status, 1);
  EXPECT_LE(widest_line_of(ran.output), 80) << ran.output;
  EXPECT_LE(std::ranges::count(ran.output, '\n'), 40);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("more (--all shows them)"),
                                ::testing::EndsWith("\nFAIL: 30 slower\n")));
}

TEST_F(InTerminal, APipeGetsEveryRowAndAFileLeavesTheVerdictOnStandardError) {
  std::vector<std::string> words = failing_gate();
  EXPECT_THAT(run({words}).output,
              AllOf(HasSubstr("FAIL: 30 slower\nRaw results"), Not(HasSubstr("Not shown"))));
  words.emplace_back("--out=verdict.json");
  const Ran ran = run({words});
  EXPECT_EQ(ran.output, "");
  EXPECT_THAT(ran.errors,
              AllOf(HasSubstr("third_axis:30/"), ::testing::EndsWith("\nFAIL: 30 slower\n")));
  words.emplace_back("--quiet");
  EXPECT_THAT(run({words}).errors,
              AllOf(Not(HasSubstr("+50.0%  ")), ::testing::EndsWith("\nFAIL: 30 slower\n")));
}

TEST_F(InTerminal, ALongProcessShowsHowFarItIs) {
  const Ran ran = run(
      {{built("warpwatch"), "record", "--rounds=1", "--timeout=11", "--out=a.json", "--", subject_},
       {{"SUBJECT", "first=1;second=2;third=hang"}}});
  EXPECT_THAT(ran.errors, HasSubstr("\n  after 10 s: 2 of 3 benchmarks\n"));
  EXPECT_EQ(ran.output, "");
}

TEST_F(InTerminal, EachCommandHasHelpInPlainWordsWhoseExamplesParse) {
  const std::string overview = warpwatch({"help"}).output;
  EXPECT_EQ(overview, warpwatch({"--help"}).output);
  for (const std::string name : {"compare", "record", "gate", "report", "fleet", "trace", "draw",
                                 "bisect", "diff", "doctor"}) {
    const Ran ran = warpwatch({"help", name});
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(overview, HasSubstr("\n  " + name + " "));
    EXPECT_EQ(ran.output, warpwatch({name, "--help"}).output);
    EXPECT_THAT(ran.output, AllOf(::testing::StartsWith("Usage: warpwatch " + name),
                                  HasSubstr("\nExit status:\n")));
    EXPECT_FALSE(Pattern("TEXT|\\bU?INT\\b|REQUIRED|Needs:|Excludes:|=$").matches(ran.output))
        << ran.output;
    EXPECT_LE(widest_line_of(ran.output), 80) << ran.output;
    const auto examples = split(ran.output.substr(ran.output.find("Examples:")), '\n');
    for (const std::string& example : {examples.at(1), examples.at(2)}) {
      const Ran tried = run({{"sh", "-c", example}, {{"PATH", built("") + ":/usr/bin:/bin"}}});
      EXPECT_THAT(tried.errors, Not(HasSubstr("--help lists"))) << example;
    }
  }
  EXPECT_EQ(warpwatch({"help", "gaet"}).status, 2);
}

}  // namespace
}  // namespace warpwatch::test
