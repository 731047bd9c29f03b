#include "harness/selection/name_filter.h"

#include <rapidcheck.h>

#include "support/text.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

TEST(NameFilter, ReadsFiltersAsGoogleBenchmarkDoes) {
  EXPECT_TRUE(NameFilter("gemm/(a|b)").matches("Sgemm/b/1"));
  EXPECT_FALSE(NameFilter("-gemm").matches("Sgemm"));
  EXPECT_TRUE(NameFilter("all").matches("Conv"));
  EXPECT_THAT([] { NameFilter("a("); }, fails_with("not a regular expression"));
  EXPECT_THAT([] { NameFilter("((a{999}){999}){999}"); }, fails_with("too slow"));
}

TEST(NameFilter, RulesOutOnlyWhatItCannotMatch) {
  EXPECT_FALSE(NameFilter("^Sgemm/tuned|Conv").may_match({"Sgemm", "naive"}));
  EXPECT_TRUE(rc::check([] {
    const auto text_of = [](const std::string& letters) {
      return *rc::gen::resize(7, rc::gen::container<std::string>(rc::gen::elementOf(letters)));
    };
    const std::string name = text_of("ab/");
    try {
      const NameFilter filter(text_of("aabb//|*+?.()^$-[]"));
      RC_ASSERT(!filter.matches(name) || filter.may_match(split(name, '/')));
    } catch (const InputError&) {
      RC_SUCCEED("not an expression");
    }
  }));
}

}  // namespace
}  // namespace warpwatch::test
