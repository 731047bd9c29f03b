// What the releases of bench promised. The files in data/ and 0.2/data/ are never updated.
#include <set>

#include "test/bench_run.h"
#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

using ::testing::IsSupersetOf;

constexpr const char* kHostOnly = "--benchmark_filter=^Sgemm/host/";

std::set<std::string> lines_of(const std::string& text) {
  const auto lines = split(trim(text), '\n');
  return {lines.begin(), lines.end()};
}

class ReleasedBench : public CommandTest {
 protected:
  static Ran bench(std::vector<std::string> flags) {
    flags.insert(flags.begin(), built("bench"));
    return run({flags, {{"CUDA_VISIBLE_DEVICES", ""}}});
  }
};

TEST_F(ReleasedBench, EveryNameStillExists) {
  const auto listed = lines_of(bench({"--benchmark_list_tests"}).output);
  const auto released = lines_of(read(source("test/release/data/names.txt")) +
                                 read(source("test/release/0.2/data/names.txt")));
  ASSERT_EQ(released.size(), 568);
  for (const std::string& name : released) {
#ifndef WARPWATCH_HAS_CUDNN
    if (name.find("cudnn") != std::string::npos || name.starts_with("ConvLayer")) continue;
#endif
    EXPECT_TRUE(listed.contains(name)) << name;
  }
}

#ifdef WARPWATCH_HAS_CUDNN
TEST_F(ReleasedBench, ItsCasesFileIsReadWhole) {
  const std::string cases = source("test/release/data/cases.txt");
  const auto listed = lines_of(bench({"--benchmark_list_tests", "--cases=" + cases}).output);
  EXPECT_EQ(listed.size(), 12);
  EXPECT_THAT(
      listed,
      IsSupersetOf({"Sgemm/tuned/m:97/n:4/k:513/batch:2000/manual_time",
                    "Matmul/cublaslt_autotuned/type:bf16/trans:tn/m:14336/n:8/k:4096/manual_time",
                    "ConvLayer/cudnn/pass:forward/type:tf32/layout:nhwc/batch:8/channels:96/"
                    "size:40/filters:96/filter_size:5/manual_time",
                    "Fft/r2c/dims:2/length:1080/batch:3/manual_time"}));
}
#endif

TEST_F(ReleasedBench, ItsTraceIsReplayed) {
  const std::string trace = source("test/release/0.2/data/trace.json");
  EXPECT_THAT(bench({"--benchmark_list_tests", "--cases=" + trace}).output,
              HasSubstr("/type:bf16/trans:nn/m:512/n:256/k:1024/"));
}

TEST_F(ReleasedBench, FlagsAndExitCodesHold) {
  for (const auto& [flags, status] : std::vector<std::pair<std::vector<std::string>, int>>{
           {{"--sweep=batch=1..2", "--quick", "--autotune", "--device=0", "--l2=warm"}, 0},
           {{"--precision=2", "--budget=0.01", "--l2=flush", "--benchmark_min_time=0.01s"}, 0},
           {{"--benchmark_min_time=2x", "--benchmark_repetitions=2", "--benchmark_time_unit=ms",
             "--benchmark_report_aggregates_only", "--benchmark_display_aggregates_only",
             "--benchmark_enable_random_interleaving", "--benchmark_context=a=b"},
            0},
           {{"--benchmark_dry_run", "--benchmark_min_warmup_time=0", "--benchmark_color=false",
             "--benchmark_counters_tabular", "--benchmark_format=json", "--benchmark_out=out.csv",
             "--benchmark_out_format=csv"},
            0},
           {{"--load=burst", "--no_cupti"}, 0},
           {{"--load=sustained", "--benchmark_list_tests"}, 0},
           {{"--profile"}, 0},
           {{"--help"}, 0},
           {{"--require_gpu"}, 1},
           {{"--doctor"}, 1},
           {{"--benchmark_filter=Nothing"}, 2},
           {{"--nonsense"}, 2}}) {
    std::vector<std::string> all{kHostOnly};
    all.insert(all.end(), flags.begin(), flags.end());
    const Ran ran = bench(all);
    EXPECT_EQ(ran.status, status) << ::testing::PrintToString(flags) << ran.errors;
  }
}

TEST_F(ReleasedBench, AHostRowKeepsItsFields) {
  const BenchRun now({{"bench", kHostOnly}});
  const auto released = nlohmann::json::parse(read(source("test/release/data/results.json")));
  const auto row = std::ranges::find(released["benchmarks"], now.row("Sgemm/host")["name"],
                                     [](const auto& each) { return each["name"]; });
  ASSERT_NE(row, released["benchmarks"].end());
  for (const auto& [key, value] : row->items())
    EXPECT_STREQ(now.row("Sgemm/host").value(key, nlohmann::json()).type_name(), value.type_name())
        << key;
  EXPECT_EQ(now.json["context"]["warpwatch_format"], "1");
}

TEST_F(ReleasedBench, LiveOutputGoesThroughCompareAndReport) {
  const BenchRun live({{"bench", "--benchmark_filter=^Bfgs/(host|fused)/dim:8/problems:1/"}});
  replace_file("live.json", live.json.dump());
  const Ran compared =
      warpwatch({"compare", "live.json", "live.json", "--format=json", "--filter=host"});
  ASSERT_EQ(compared.status, 0) << compared.errors;
  const auto verdict = nlohmann::json::parse(compared.output)["benchmarks"].at(0);
  EXPECT_DOUBLE_EQ(verdict["base_ns"], live.row("Bfgs/host")["real_time"].get<double>() * 1000);
  const Ran reported = warpwatch({"report", "live.json", "--out=page.html"});
  EXPECT_THAT(reported.output, HasSubstr("2 benchmarks from 1 process: 0 failed"));
  EXPECT_THAT(read("page.html"), HasSubstr("iterations_per_solve"));
}

}  // namespace
}  // namespace warpwatch::test
