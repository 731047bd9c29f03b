#include "support/text.h"

#include <rapidcheck.h>

#include "test/program.h"

namespace warpwatch::test {
namespace {

using namespace std::string_literals;

TEST(Text, DecodesWhatEditorsAndPowerShellSave) {
  EXPECT_EQ(to_utf8("\xEF\xBB\xBF{µ"), "{µ");
  EXPECT_EQ(to_utf8("\xFF\xFE{\0\xB5\0"s), "{µ");
  EXPECT_EQ(to_utf8("\xFE\xFF\0{\0\xB5"s), "{µ");
  EXPECT_EQ(to_utf8("\xFF\xFE\0\0{\0\0\0"s), "{");
}

TEST(Text, ABadByteSpoilsOnlyItself) {
  EXPECT_EQ(to_utf8("µ\xB5s é\xC3"), "µ\uFFFDs é\uFFFD");
  EXPECT_EQ(to_utf8("\xFF\xFE\0\xDC{\0"s), "\uFFFD{");
  const std::string longer(100'000, 'x');
  EXPECT_EQ(to_utf8(longer + "\xFFµ" + longer), longer + "\uFFFDµ" + longer);
}

TEST(Text, ControlCharactersAreSpeltOut) {
  EXPECT_EQ(printable("a\x1b[2J\n\xC2\x9Bµ"), "a\\x1b[2J\\x0a\\x9bµ");
}

TEST(Text, CsvCellsAreNeverFormulas) {
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text("a,\"b\""), R"("a,""b""")");
}

TEST(Text, AShellWordComesBackUnchanged) {
  const std::string word = R"(it's $(a) `b` "c" \ ; *)";
  EXPECT_EQ(run({{"sh", "-c", "printf %s " + shell_word(word)}}).output, word);
}

TEST(Text, NumbersKeepThreeDigits) {
  EXPECT_EQ(format_seconds(9.996e-6), "10.0 us");
  EXPECT_EQ(format_seconds(999.9e-6), "1.00 ms");
  EXPECT_EQ(format_bytes(size_t{3} << 29), "1.50 GiB");
  EXPECT_EQ(format_metric(4.044e12), "4.04 T");
}

TEST(Text, APrintedCommandIsOneLineThatAShellReadsBack) {
  for (const auto& [shell, word] :
       {std::pair{"sh", "A=a\tb 'c' \x1b[2J\xC2\x85 £"s}, {"bash", "a\n\tb\n"s}}) {
    const std::string shown = printable_command("printf %s " + shell_word(word));
    EXPECT_EQ(shown, printable(shown));
    EXPECT_EQ(run({{shell, "-c", shown}}).output, word);
  }
}

TEST(Text, WordsComeBackFromTheirQuoting) {
  EXPECT_THAT(split_words(R"( a\ b "c 'd' \"$e\x" '' )"), ElementsAre("a b", R"(c 'd' "$e\x)", ""));
  EXPECT_THAT(split_words("a 'b"), ElementsAre());
  EXPECT_TRUE(rc::check([](const std::string& one, const std::string& other) {
    RC_ASSERT(split_words(shell_word(one) + " " + shell_word(other)) == (std::vector{one, other}));
  }));
}

}  // namespace
}  // namespace warpwatch::test
