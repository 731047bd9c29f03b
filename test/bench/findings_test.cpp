#include "command/findings/findings.h"

#include "support/files.h"
#include "support/text.h"
#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

TEST(Findings, LookOnlyForVariantsThatTheSuiteHas) {
  std::map<std::string, std::vector<double>> times;
  const Ran listed = run({{built("bench"), "--benchmark_list_tests", "--autotune"}});
  for (const std::string& name : split(trim(listed.output), '\n')) times[name] = {1};
  std::vector<std::string> missed = variants_missed_by_findings(run_of(times));
#ifndef WARPWATCH_HAS_CUDNN
  std::erase_if(missed, [](const std::string& variant) {
    return variant.find("cudnn") != std::string::npos;
  });
#endif
  EXPECT_THAT(missed, ::testing::IsEmpty());
  std::erase_if(times, [](const auto& entry) { return entry.first.starts_with("Bfgs/graph/"); });
  EXPECT_THAT(variants_missed_by_findings(run_of(times)), ::testing::Contains("Bfgs/graph"));
}

TEST(Draw, GivesCasesThatBenchTakesAndThatItsSeedRepeats) {
  const TemporaryFolder folder;
  const Ran fresh = run({{built("warpwatch"), "draw", "Sgemm", "Dgemm", "--count=50"}});
  const std::string seed = split(split(fresh.output, '\n')[0], ' ').at(3);
  EXPECT_EQ(run({{built("warpwatch"), "draw", "Sgemm", "Dgemm", "--count=50", seed}}).output,
            fresh.output);
  EXPECT_NE(run({{built("warpwatch"), "draw", "Sgemm", "Dgemm", "--count=50"}}).output,
            fresh.output);

  std::vector<std::string> draw{built("warpwatch"), "draw",  "--seed=7",
                                "--count=50",       "Sgemm", "Dgemm"};
#ifdef WARPWATCH_HAS_CUDNN
  draw.emplace_back("Conv");
#endif
  const std::string cases = folder.path() / "cases.txt";
  replace_file(cases, run({draw}).output);
  const Ran listed = run({{built("bench"), "--benchmark_list_tests", "--cases=" + cases}});
  const auto names = split(trim(listed.output), '\n');
  EXPECT_EQ(names.size(), 3 * 50 * (draw.size() - 4));
  for (const std::string& name : names) {
    const ParsedName parsed = parse_name(name);
    if (parsed.family == "Conv") continue;
    const auto axis = [&](size_t i) { return std::stod(parsed.axes.at(i).second); };
    EXPECT_THAT(axis(3) * (axis(0) * axis(2) + axis(2) * axis(1) + axis(0) * axis(1)),
                AllOf(::testing::Ge(0.25e6), ::testing::Le(400e6)))
        << name;
  }
}

}  // namespace
}  // namespace warpwatch::test
