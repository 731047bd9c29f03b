#include "support/text.h"

#include <rapidcheck.h>

#include <regex>

#include "support/pattern.h"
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

TEST(Pattern, ReadsFiltersAsGoogleBenchmarkDoes) {
  EXPECT_TRUE(Pattern("gemm/(a|b)").matches("Sgemm/b/1"));
  EXPECT_FALSE(Pattern::filter("-gemm").matches("Sgemm"));
  EXPECT_TRUE(Pattern::filter("all").matches("Conv"));
  EXPECT_THAT([] { Pattern("a("); }, fails_with("not a regular expression"));
}

TEST(Pattern, OneTooDeepOrTooSlowIsRefused) {
  for (const std::string& expression : {std::string(200'000, '(') + std::string(200'000, ')'),
                                        "((a{999}){999}){999}"s, R"((a*)*\1b)"s}) {
    EXPECT_THAT([&] { Pattern{expression}; }, fails_with("too slow"));
  }
}

TEST(Text, WordsComeBackFromTheirQuoting) {
  EXPECT_THAT(split_words(R"( a\ b "c 'd' \"$e\x" '' )"), ElementsAre("a b", R"(c 'd' "$e\x)", ""));
  EXPECT_THAT(split_words("a 'b"), ElementsAre());
  EXPECT_TRUE(rc::check([](const std::string& one, const std::string& other) {
    RC_ASSERT(split_words(shell_word(one) + " " + shell_word(other)) == (std::vector{one, other}));
  }));
}

TEST(Pattern, RulesOutOnlyWhatItCannotMatch) {
  EXPECT_FALSE(Pattern("^Sgemm/tuned|Conv").may_match({"Sgemm", "naive"}));
  EXPECT_TRUE(rc::check([] {
    const auto text_of = [](const std::string& letters) {
      return *rc::gen::resize(7, rc::gen::container<std::string>(rc::gen::elementOf(letters)));
    };
    const std::string name = text_of("ab/");
    try {
      const Pattern pattern = Pattern::filter(text_of("aabb//|*+?.()^$-[]"));
      RC_ASSERT(!pattern.matches(name) || pattern.may_match(split(name, '/')));
    } catch (const InputError&) {
      RC_SUCCEED("not an expression");
    }
  }));
}

TEST(Pattern, AnEscapedNameMatchesOnlyItselfInBothEngines) {
  EXPECT_TRUE(rc::check([] {
    const auto name = *rc::gen::container<std::string>(rc::gen::inRange(' ', '\x7F'));
    const std::string exact = "^(" + escape_pattern(name) + ")$";
    RC_ASSERT(Pattern(exact).matches(name));
    RC_ASSERT(!Pattern(exact).matches(name + "x"));
    RC_ASSERT(std::regex_search(name, std::regex(exact, std::regex::extended)));
  }));
}

}  // namespace
}  // namespace warpwatch::test
