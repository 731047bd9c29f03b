#include "command/compare/policy.h"

#include "test/program.h"

namespace warpwatch::test {
namespace {

TEST(Policy, LaterRulesOverrideOnlyWhatTheySet) {
  const Policy policy = parse_policy(R"(
    threshold = 3
    fail_on_removed = true
    [[rule]]
    match = "^Alloc/"
    threshold = 25.5
    [[rule]]
    match = "free"
    warn_only = true
    floor_ns = 200)",
                                     "p.toml");
  EXPECT_DOUBLE_EQ(policy.limits_for("Sgemm").threshold, 0.03);
  EXPECT_FALSE(policy.limits_for("Alloc/malloc").warn_only);
  const Limits freeing = policy.limits_for("Alloc/free");
  EXPECT_DOUBLE_EQ(freeing.threshold, 0.255);
  EXPECT_EQ(freeing.floor_ns, 200);
  EXPECT_TRUE(freeing.warn_only);
  EXPECT_TRUE(policy.limits.fail_on_removed);
  EXPECT_FALSE(policy.limits.fail_on_unsure);
}

TEST(Policy, MistakesNameTheLine) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"\ntreshold = 3", "p.toml:2: unknown key 'treshold'; valid: threshold,"},
           {"[[rule]]\nmatch = 'a'\nwarn = true", "p.toml:3: unknown key 'warn'"},
           {"[[rule]]\nthreshold = 1", "a rule needs match"},
           {"[[rule]]\nmatch = '('", "p.toml:2: '(' is not a regular expression"},
           {"[rule]\nmatch = 'a'", "[[rule]]"},
           {"threshold = '5%'", "must be a number"},
           {"threshold = nan", "must be a number"},
           {"fail_on_unsure = 1", "true or false"},
           {"threshold = ", "p.toml:1: not valid TOML"}}) {
    EXPECT_THAT([bad = text] { parse_policy(bad, "p.toml"); }, fails_with(message));
  }
}

}  // namespace
}  // namespace warpwatch::test
