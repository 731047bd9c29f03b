#include "command/analysis/findings.h"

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

}  // namespace
}  // namespace warpwatch::test
