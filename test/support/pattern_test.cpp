#include "support/pattern.h"

#include <rapidcheck.h>

#include <regex>

#include "support/posix_regex.h"
#include "support/regex_syntax.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

TEST(Pattern, ReadsFiltersAsGoogleBenchmarkDoes) {
  EXPECT_TRUE(Pattern("gemm/(a|b)").matches("Sgemm/b/1"));
  EXPECT_FALSE(Pattern::filter("-gemm").matches("Sgemm"));
  EXPECT_TRUE(Pattern::filter("all").matches("Conv"));
  EXPECT_THAT([] { Pattern("a("); }, fails_with("not a regular expression"));
}

TEST(Pattern, KeepsThePosixMeaningWhereRe2HasAnother) {
  for (const auto& [expression, name, replaced] :
       std::vector<std::array<std::string, 3>>{{R"(\d)", "1d", "1_"},
                                               {R"([\.])", R"(a\b)", "a_b"},
                                               {"a+?", "aaa", "_"},
                                               {"ba{,2}", "baaa", "_a"},
                                               {"a|ab", "abc", "_c"},
                                               {"a)", "(a)", "(_"},
                                               {"[[.a.][=b=]]+", "cabc", "c_c"},
                                               {"a{1001}", std::string(1002, 'a'), "_a"},
                                               {"(a{40}){40}", std::string(1601, 'a'), "_a"},
                                               {R"(\<.)", "/ab", "/_b"},
                                               {R"(.\>)", "/ab", "/a_"},
                                               {"^..$", "é", "_"}}) {
    EXPECT_EQ(Pattern(expression).replace(name, "_"), replaced) << expression;
  }
}

template <class Regex>
std::optional<Regex> compiled(const std::string& expression) {
  try {
    return Regex(expression);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Anchors come only at the ends, as the C library is wrong about those in a repeated group.
TEST(Pattern, TakesAndMatchesWhatTheCLibraryDoes) {
  using Pieces = std::vector<std::string>;
  const auto text_of = [](const Pieces& pieces, int most) {
    std::string text;
    for (int left = *rc::gen::resize(100, rc::gen::inRange(0, most + 1)); left > 0; --left)
      text += *rc::gen::elementOf(pieces);
    return text;
  };
  const Pieces anchors{"^", "$", "\\b", "\\`", "\\'"};
  const Pieces parts{"a",   "b",   "d",   "/",    ".",    "*",     "+",   "?",     "|",
                     "(",   ")",   "[",   "]",    "[^",   "-",     "{",   "}",     ",",
                     "{2}", "{,}", "\\d", "{,1}", "{1,}", "{0,2}", "\\w", "[a-d]", "[:alpha:]",
                     "\\W", "\\s", "\\S", "\\.",  "\\\\", "\xe9"};
  EXPECT_TRUE(rc::check([&] {
    for (int trial = 0; trial < 50; ++trial) {
      const std::string expression = text_of(anchors, 1) + text_of(parts, 6) + text_of(anchors, 1);
      const auto ours = compiled<Pattern>(expression);
      const auto theirs = compiled<PosixRegex>(expression);
      RC_LOG() << expression << '\n';
      RC_ASSERT(ours.has_value() == theirs.has_value());
      if (!ours || !theirs) continue;
      const std::string name = text_of({"a", "a", "b", "d", "/", " ", ".", "\\", "]", "\xe9"}, 6);
      const auto match = theirs->find(name);
      RC_ASSERT(ours->matches(name) == match.has_value());
      if (!match) continue;
      RC_ASSERT(ours->replace(name, "_").value_or("") ==
                std::string(name).replace(match->data() - name.data(), match->size(), "_"));
    }
  }));
}

TEST(Pattern, OneTooDeepOrTooLargeIsRefused) {
  for (const std::string& expression :
       {std::string(200'000, '(') + std::string(200'000, ')'), "a" + std::string(100, '+'),
        std::string("((a{999}){999}){999}"), std::string(R"((a*)*\1b)")}) {
    EXPECT_THAT([&] { Pattern{expression}; }, fails_with("too slow"));
  }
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
