#include <set>

#include "bench/default_suite.h"
#include "schema/names.h"
#include "support/text.h"
#include "test/bench_run.h"
#include "test/gpu_test.h"

namespace warpwatch::test {
namespace {

const std::map<std::string, std::string> kNoGpu{{"CUDA_VISIBLE_DEVICES", ""}};

bool cannot_run_in_this_build([[maybe_unused]] const nlohmann::json& row) {
#ifdef WARPWATCH_HAS_FFTW
  return false;
#else
  return row["name"].get<std::string>().starts_with("Pipeline/host");
#endif
}

TEST(Bench, ListsAndHelpsWithoutLookingForAGpu) {
  constexpr const char* kAsked = "the driver was asked";
  const std::map<std::string, std::string> watched{
      {"LD_PRELOAD", built("test/old-driver/libcuda.so.1")}};
  ASSERT_THAT(run({{built("bench"), "--benchmark_filter=Timer"}, watched}).errors,
              HasSubstr(kAsked));
  for (const char* flag : {"--benchmark_list_tests", "--help"}) {
    const Ran ran = run({{built("bench"), flag}, watched});
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.errors, Not(HasSubstr(kAsked)));
    EXPECT_THAT(
        ran.output,
        HasSubstr(flag[2] == 'h' ? "--sweep"
                                 : "Sgemm/cublas/m:150/n:2/k:256/batch:10000/manual_time\n"));
  }
}

TEST(Bench, WithoutAGpuHostVariantsRunAndOneLineSaysWhy) {
  const BenchRun run({{"bench", "--benchmark_filter=Sgemm"}, kNoGpu});
  EXPECT_EQ(run.status, 0);
  EXPECT_GT(run.row("Sgemm/host")["flops_per_second"], 0);
  EXPECT_EQ(run.row("Sgemm/cublas")["no_gpu"], true);
  EXPECT_THAT(split(trim(run.errors), '\n'),
              ::testing::Contains(HasSubstr("did not run")).Times(1));
  EXPECT_THAT(run.output, Not(HasSubstr("Sgemm/cublas")));
  for (const char* key : {"warpwatch_format", "gpu_name", "driver_version", "cuda_runtime_version",
                          "cublas_version", "cudnn_version", "cufft_version"}) {
    EXPECT_TRUE(run.json["context"][key].is_string()) << key;
  }
}

TEST(Bench, WithoutAGpuEveryFamilySkips) {
  const BenchRun quick({{"bench", "--quick"}, kNoGpu});
  EXPECT_EQ(quick.status, 0);
  std::set<std::string> skipping;
  for (const auto& row : quick.json["benchmarks"]) {
    const ParsedName name = parse_name(row["name"]);
    EXPECT_EQ(row.contains("no_gpu"), name.variant != "host") << row;
    if (row.contains("no_gpu")) skipping.insert(name.family);
    EXPECT_EQ(row["real_time"] > 0, name.variant == "host" && !cannot_run_in_this_build(row))
        << row;
  }
  EXPECT_EQ(skipping.size(), default_suite().families.size());
  EXPECT_EQ(BenchRun({{"bench", "--benchmark_filter=Timer", "--require_gpu"}, kNoGpu}).status, 1);
}

TEST(Bench, ADriverTooOldIsNamedWithItsVersion) {
  const BenchRun run({{"bench", "--benchmark_filter=Timer", "--require_gpu"},
                      {{"LD_PRELOAD", built("test/old-driver/libcuda.so.1")}}});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.errors, HasSubstr("the driver runs CUDA up to 11.4"));
}

TEST(Bench, BadUsageExitsTwo) {
  for (const char* flag : {"--nonsense", "--benchmark_filter=Nothing", "--sweep=q=1",
                           "--benchmark_out=/no/such/folder/out.json", "--cases=/no/such/file"}) {
    const Ran ran = run({{built("bench"), flag}});
    EXPECT_EQ(ran.status, 2) << flag;
    EXPECT_THAT(ran.errors, HasSubstr("bench: ")) << flag;
  }
}

TEST(Bench, RepetitionsGetAggregatesAndContextIsPassedOn) {
  const BenchRun run(
      {{"bench", "--benchmark_filter=Bfgs/host/dim:8/problems:1/", "--benchmark_repetitions=3",
        "--benchmark_min_time=5x", "--benchmark_context=commit=abc", "--benchmark_format=csv"}});
  const auto& rows = run.json["benchmarks"];
  EXPECT_EQ(rows[0]["iterations"], 5);
  EXPECT_EQ(rows[0]["stop"], "count");
  std::vector<double> times{rows[0]["real_time"], rows[1]["real_time"], rows[2]["real_time"]};
  std::ranges::sort(times);
  EXPECT_NEAR(run.row("Bfgs/host/dim:8/problems:1/manual_time_median")["real_time"], times[1],
              1e-6);
  EXPECT_EQ(run.json["context"]["commit"], "abc");
  EXPECT_THAT(run.output, ::testing::StartsWith("name,iterations,real_time,cpu_time,time_unit"));
}

TEST(Bench, TheContextHasTheHostItsProbesAndWhatChangesArithmetic) {
  const BenchRun run({{"bench", "--benchmark_filter=Bfgs/host/dim:8/problems:1/"},
                      {{"NVIDIA_TF32_OVERRIDE", "0"}, {"CUBLAS_EMULATE_SINGLE_PRECISION", "1"}}});
  const auto& context = run.json["context"];
  EXPECT_EQ(context["NVIDIA_TF32_OVERRIDE"], "0");
  EXPECT_EQ(context["CUBLAS_EMULATE_SINGLE_PRECISION"], "1");
  EXPECT_EQ(context["load"], "burst");
  EXPECT_THAT(context["cpu_model"].get<std::string>(), ::testing::ContainsRegex("[0-9]"));
  EXPECT_GT(std::stod(context["probe_host_cpu_ns"].get<std::string>()), 0);
  EXPECT_EQ(run.row("Bfgs")["verified"], true);
}

TEST(Bench, AFirstCallIsTimedInFreshProcessesWhichSayWhyTheyCannot) {
  const BenchRun run({{"bench", "--benchmark_filter=Sgemm/(host|cublas)/m:150/n:2/k:256/batch:10/",
                       "--sweep=first_call=1", "--benchmark_min_time=2x"},
                      kNoGpu});
  EXPECT_EQ(run.status, 0);
  const auto& row = run.row("Sgemm/host/m:150/n:2/k:256/batch:10/first_call:1/");
  EXPECT_EQ(row["clock"], "process");
  EXPECT_EQ(row["samples"], 2);
  for (const char* key : {"real_time", "steady_ns", "mean_ns", "reference_ns"})
    EXPECT_GT(row[key], 0) << key;
  EXPECT_EQ(run.row("Sgemm/cublas")["no_gpu"], true);
}

TEST(Bench, TheDoctorHelpsWithoutAGpu) {
  const Ran ran = run({{built("bench"), "--doctor"}, kNoGpu});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("cublas_version"), HasSubstr("To do:")));
}

using BenchOnGpu = GpuTest;

TEST_F(BenchOnGpu, EveryFamilyVerifiesAndDeviceTimesListTheirKernels) {
  const BenchRun run({{"bench", "--quick", "--require_gpu", "--benchmark_min_time=1x"}});
  EXPECT_EQ(run.status, 0) << run.output;
  std::set<std::string> measured;
  for (const auto& row : run.json["benchmarks"]) {
    // Only cuDNN's legacy algorithms and the types of later cards may be refused.
    const std::string reason = row.value("skip_message", "");
    const ParsedName name = parse_name(row["name"]);
    if ((name.family == "Conv" && reason.find("NOT_SUPPORTED") != std::string::npos) ||
        reason.find("needs compute capability") != std::string::npos ||
        cannot_run_in_this_build(row)) {
      continue;
    }
    EXPECT_GT(row["real_time"], 0) << row;
    measured.insert(name.family);
  }
  EXPECT_EQ(measured.size(), default_suite().families.size());
  const auto& kernel = run.row("Sgemm/naive")["kernels"].at(0);
  EXPECT_THAT(kernel["name"].get<std::string>(), HasSubstr("naive_gemm<float>"));
  EXPECT_EQ(kernel["block"], nlohmann::json({32, 2, 16}));
  EXPECT_GT(kernel["registers"], 0);
  EXPECT_GT(run.row("Sgemm/cublas")["kernels"].at(0)["occupancy"], 0);
}

TEST_F(BenchOnGpu, CuptiTimesEachKernelAndAllElseWorksWithoutIt) {
  const std::string filter =
      "--benchmark_filter=Sgemm/cublas/m:150/n:2/k:256/batch:1/|Timer/held/us:100/";
  const BenchRun run({{"bench", filter}});
  ASSERT_EQ(run.json["context"]["cupti"], "on");
  EXPECT_GE(run.row("Timer")["kernel_ns"], 100'000);
  double sum = 0;
  for (const auto& kernel : run.row("Sgemm")["kernels"]) sum += kernel.at("ns").get<double>();
  EXPECT_NEAR(run.row("Sgemm")["kernel_ns"], sum, sum / 10);
  EXPECT_EQ(run.row("Sgemm")["copies"], 4);
  const double rated = std::stod(run.json["context"]["sm_clock_max_mhz"].get<std::string>());
  EXPECT_NEAR(run.row("Timer")["sm_clock_mhz"], rated, rated / 2);
  EXPECT_THAT(run.json["context"]["gpu_uuid"].get<std::string>(),
              ::testing::MatchesRegex("GPU(-[0-9a-f]+){5}"));
  const BenchRun without({{"bench", filter, "--no_cupti"}});
  EXPECT_EQ(without.status, 0);
  EXPECT_FALSE(without.row("Sgemm").contains("kernel_ns"));
  EXPECT_GE(run.row("Sgemm")["span_ns"], sum * 0.9);
}

TEST_F(BenchOnGpu, SustainedLoadRotatesAndRecordsTheCardsState) {
  const BenchRun run({{"bench", "--load=sustained", "--benchmark_min_time=3x",
                       "--benchmark_filter=Copy/read/bytes:1048576/|Fft/c2r/dims:2/"
                       "length:512|cublaslt/type:bf16/trans:nn/m:2048"}});
  EXPECT_EQ(run.status, 0) << run.output;
  EXPECT_EQ(run.json["context"]["load"], "sustained");
  for (const auto& row : run.json["benchmarks"]) {
    const double bytes =
        row["bytes_per_second"].get<double>() * row["real_time"].get<double>() * 1e-6;
    EXPECT_GT(row["copies"].get<double>() * bytes,
              2 * std::stod(run.json["context"]["l2_bytes"].get<std::string>()));
    for (const char* key :
         {"sm_clock_mhz", "power_watts", "temperature_celsius", "energy_joules", "kernel_ns"})
      EXPECT_GT(row.value(key, 0.0), 0) << key;
  }
}

TEST_F(BenchOnGpu, BlockingLaunchesFallBackToUnheldTiming) {
  const BenchRun run(
      {{"bench", "--benchmark_filter=Timer/held/us:10/"}, {{"CUDA_LAUNCH_BLOCKING", "1"}}});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.row("Timer/held")["held"], 0);
  EXPECT_THAT(run.errors, HasSubstr("launches block"));
}

TEST_F(BenchOnGpu, AShapeTooLargeIsSkippedWithTheBytes) {
  const BenchRun run({{"bench", "--benchmark_filter=Sgemm/cublas/m:150/n:2/", "--sweep=batch=1G"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.error_of("Sgemm"),
              AllOf(HasSubstr("needs 168414257610752 bytes"), HasSubstr("are free")));
}

TEST_F(BenchOnGpu, ABadDeviceNamesTheValidOnes) {
  const BenchRun run({{"bench", "--benchmark_filter=Timer", "--device=999"}});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("valid: 0 ("));
}

TEST_F(BenchOnGpu, TheDoctorVerifiesAProduct) {
  const Ran ran = run({{built("bench"), "--doctor"}});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.output, HasSubstr("GFLOP/s"));
}

}  // namespace
}  // namespace warpwatch::test
