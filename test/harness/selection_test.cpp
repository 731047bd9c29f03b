#include "harness/selection/selection.h"

#include <rapidcheck.h>

#include <set>

#include "bench/default_suite.h"
#include "harness/selection/cases_file.h"
#include "harness/selection/sweep.h"
#include "support/files.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

std::vector<std::string> names(std::vector<std::string> flags, const Suite& suite) {
  flags.insert(flags.begin(), "bench");
  std::vector<std::string> selected;
  for (const Case& each : select_cases(suite, parse_options(flags)))
    selected.push_back(each.base_name());
  return selected;
}

std::vector<std::string> names(const std::vector<std::string>& flags) {
  return names(flags, {{{.name = "A",
                         .variants = {{"x"}, {.name = "autotuned", .autotuned = true}},
                         .axes = {{.name = "n", .max = 1 << 20},
                                  {.name = "type", .choices = {"f", "h"}, .fallback = "f"}},
                         .sweeps = {{.values = {{"n", {1}}}}, {.values = {{"n", {1, 2}}}}}},
                        {.name = "B", .variants = {{"y"}}}}});
}

std::vector<std::string> names_from_file(const std::string& text) {
  const TemporaryFolder folder;
  replace_file(folder.path() / "cases.txt", text);
  return names({"--cases", folder.path() / "cases.txt"});
}

TEST(Selection, EachCaseComesOnceAndFallbacksStayOutOfNames) {
  EXPECT_THAT(names({}), ElementsAre("A/x/n:1", "A/x/n:2", "B/y"));
  EXPECT_THAT(names({"--quick"}), ElementsAre("A/x/n:1", "B/y"));
  EXPECT_THAT(names({"--benchmark_filter=", "--quick"}), ElementsAre("A/x/n:1", "B/y"));
}

TEST(Selection, SweepReplacesAnAxis) {
  EXPECT_THAT(
      names({"--sweep=n=3..12,64K", "--sweep=type=h", "--benchmark_filter=A"}),
      ElementsAre("A/x/n:3/type:h", "A/x/n:6/type:h", "A/x/n:12/type:h", "A/x/n:65536/type:h"));
}

TEST(Selection, AutotunedVariantsRunOnRequest) {
  EXPECT_EQ(names({"--autotune"}).size(), 5);
  EXPECT_THAT(names({"--benchmark_filter=autotuned/n:2"}), ElementsAre("A/autotuned/n:2"));
}

TEST(Selection, BadUsageNamesTheValidChoices) {
  for (const auto& [flag, message] : std::map<std::string, std::string>{
           {"--sweep=q=1", "no selected benchmark has an axis 'q'; valid: n, type"},
           {"--sweep=n=0", "n=0; valid: 1 to 1048576"},
           {"--sweep=n=abc", "n=abc; valid: 1 to"},
           {"--sweep=type=1", "valid: f, h"},
           {"--sweep=n=-1", "'-1' is not a value"},
           {"--sweep=n=1.5", "'1.5' is not a value"},
           {"--sweep=n=10,000", "not thousands"},
           {"--sweep=n=", "'' is not a value"},
           {"--sweep=n=8..2", "LO <= HI"},
           {"--sweep=n=99999999999T", "too large"},
           {"--sweep=n", "AXIS=V1,V2"},
           {"--l2=cold", "flush,warm"},
           {"--precision=0", "above 0"},
           {"--precision=nan", "above 0"},
           {"--device=-1", "--device"},
           {"--benchmark_min_time=soon", "100x"},
           {"--benchmark_format=xml", "console,json,csv"},
           {"--benchmark_filter=(", "not a regular expression"},
           {"--benchmark_filter=C", "the families are A, B"}}) {
    EXPECT_THAT([text = flag] { names({text}); }, fails_with(message)) << flag;
  }
}

TEST(Selection, AMisspeltVariantOrAxisInASweepIsAnError) {
  const auto select = [](const Sweep& sweep) {
    names({}, {{{.name = "A",
                 .variants = {{"x"}},
                 .axes = {{.name = "n", .fallback = 1}},
                 .sweeps = {{}, sweep}}}});
  };
  EXPECT_THAT([&] { select({.variants = {"x", "y"}}); },
              fails_with("a sweep of A has an unknown variant 'y'; valid: x"));
  EXPECT_THAT([&] { select({.values = {{"m", {2}}}}); },
              fails_with("a sweep of A has an unknown axis 'm'; valid: n"));
}

TEST(Selection, OnlyWhatTheFilterSelectsCountsTowardsTheLimit) {
  const auto count = [](const std::string& filter, const std::string& values) {
    const Family family{.name = "A", .variants = {{"x"}}, .axes = {{"a"}, {"b"}, {"c"}, {"d"}}};
    return names({"--benchmark_filter=" + filter, "--sweep=a=" + values, "--sweep=b=" + values,
                  "--sweep=c=" + values, "--sweep=d=" + values},
                 {{family}})
        .size();
  };
  EXPECT_EQ(count("/a:1/b:1/", "1..128K"), 18 * 18);
  EXPECT_THAT([&] { count("A", "1..128K"); }, fails_with("over 100000 benchmarks are selected"));
  EXPECT_THAT([&] { count("A", "1..1G,3..1G"); }, fails_with("too many to filter"));
}

TEST(Selection, AVariantThatTheFilterCannotMatchIsNotExpanded) {
  // Each variant has 31^4 combinations, and six of them are too many to filter.
  const Suite suite{{{.name = "A",
                      .variants = {{"u"}, {"v"}, {"w"}, {"x"}, {"y"}, {"z"}},
                      .axes = {{"a"}, {"b"}, {"c"}, {"d"}}}}};
  const auto select = [&](const std::string& filter) {
    return names({"--benchmark_filter=" + filter, "--sweep=a=1..1G", "--sweep=b=1..1G",
                  "--sweep=c=1..1G", "--sweep=d=1..1G"},
                 suite);
  };
  EXPECT_THAT(select("A/x/a:1/b:2/c:4/d:8/|B"), ElementsAre("A/x/a:1/b:2/c:4/d:8"));
  EXPECT_THAT([&] { select("A/./a:1/b:2/c:4/d:8/"); }, fails_with("too many to filter"));
}

TEST(Selection, ARangeDoublesAndKeepsBothEnds) {
  EXPECT_TRUE(rc::check([] {
    const auto low = *rc::gen::inRange<int64_t>(1, INT64_MAX);
    const auto high = *rc::gen::inRange<int64_t>(low, INT64_MAX);
    const auto values = parse_values(fmt::format("{}..{}", low, high));
    RC_ASSERT(std::get<int64_t>(values.front()) == low);
    RC_ASSERT(std::get<int64_t>(values.back()) == high);
    for (size_t i = 1; i + 1 < values.size(); ++i) {
      RC_ASSERT(std::get<int64_t>(values[i]) == 2 * std::get<int64_t>(values[i - 1]));
    }
  }));
}

TEST(Options, MinTimeIsWallTimeOrACount) {
  EXPECT_EQ(parse_options({"bench", "--benchmark_min_time=0.5s"}).min_seconds, 0.5);
  EXPECT_EQ(parse_options({"bench", "--benchmark_min_time=2"}).min_seconds, 2);
  EXPECT_EQ(parse_options({"bench", "--benchmark_min_time=30x"}).exact_samples, 30);
  EXPECT_EQ(parse_options({"bench", "--precision=2"}).sampling_rule(Clock::kDevice).precision,
            0.02);
}

TEST(CasesFile, ReadsLinesAsPeopleTypeThem) {
  EXPECT_THAT(names_from_file("\xEF\xBB\xBF# mine\r\n\r\n  A\tx n = 5, 7 # odd\r\n"
                              "A/autotuned/n:9/type:h/manual_time\r\nB *"),
              ElementsAre("A/x/n:5", "A/x/n:7", "A/autotuned/n:9/type:h", "B/y"));
}

TEST(CasesFile, ErrorsNameTheLine) {
  for (const auto& [line, message] :
       std::map<std::string, std::string>{{"Z x", "unknown family 'Z'; valid: A, B"},
                                          {"A z n=1", "unknown variant 'z'"},
                                          {"A x q=1", "unknown axis 'q'"},
                                          {"A x", "A needs a value for n"},
                                          {"A x n=1 n=2", "n is given twice"},
                                          {"A x n=0", "A does not take n=0"}}) {
    EXPECT_THAT([text = line] { names_from_file("B y\n" + text); },
                fails_with("cases.txt:2: " + message));
  }
  EXPECT_THAT([] { names_from_file("# nothing"); }, fails_with("lists no case"));
}

TEST(DefaultSuite, IsLargeAndItsQuickPartTouchesEveryFamily) {
  const Suite suite = default_suite();
  const auto all = names({}, suite);
  EXPECT_GE(all.size(), 400);
  std::set<std::string> families;
  for (const std::string& name : names({"--quick"}, suite)) {
    EXPECT_THAT(all, ::testing::Contains(name));
    families.insert(name.substr(0, name.find('/')));
  }
  EXPECT_EQ(families.size(), suite.families.size());
}

}  // namespace
}  // namespace warpwatch::test
