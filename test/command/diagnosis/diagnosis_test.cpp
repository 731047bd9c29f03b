#include "command/diagnosis/diagnosis.h"

#include <gmock/gmock.h>

#include "command/formats/reader.h"
#include "command/formats/trace_results.h"
#include "schema/trace.h"
#include "schema/wall_rows.h"
#include "test/program.h"
#include "test/timeline/script.h"

namespace warpwatch {
namespace {

using timeline::Activity;
using timeline::Script;
using Step = std::function<void(Script&)>;

constexpr const char* kSkinnyRow = "Trace/Matmul/type:fp32/trans:nn/m:150/n:2/k:256/batch:10000";

// On an H200. The kernel with the key 1 has the row `first_row`.
Run trace_of(int steps, const Step& step, const std::string& first_row) {
  Script script;
  script.open();
  for (int i = 0; i < steps; ++i) step(script);
  script.wait();
  script.close();
  Json rows = Json::array();
  for (const timeline::Span& span : script.spans) {
    if (!span.is_work()) continue;
    rows.push_back(
        {{"name", span.key == 1 ? first_row : "Trace/kernel/k" + std::to_string(span.key)},
         {"real_time", span.end - span.start},
         {"calls", 1}});
  }
  const Json process{
      {"benchmarks", rows},
      {"limits",
       {{keys::kPeakBytes, 4.8e12}, {keys::kPeakFp32, 67e12}, {keys::kPeakTensor16, 1070e12}}},
      {"wall", {{{"from", 0}, {"to", script.now}, {"benchmarks", rows_of(script.wall(), 0)}}}}};
  const Json results{{"context", {{keys::kTraceRegion, "marked"}}},
                     {"benchmarks", rows_of_processes({process})}};
  return {"made up", parse_results(dump(results), "made up", {.keep_counters = true})};
}

// The mistake gets this advice first, with about the saving that the remedy brings, and the remedy
// gets none.
void expect_advice(const std::string& code, int steps, const Step& mistake, const Step& remedy,
                   const std::string& row = "Trace/kernel/k1",
                   const std::string& remedys_row = "Trace/kernel/k1") {
  SCOPED_TRACE(code);
  const Run slow = trace_of(steps, mistake, row);
  const Run fast = trace_of(steps, remedy, remedys_row);
  const Diagnosis before = diagnose(slow);
  const Diagnosis after = diagnose(fast);
  ASSERT_FALSE(before.advice.empty());
  const Advice& first = before.advice[0];
  EXPECT_EQ(first.code, code);
  EXPECT_TRUE(std::filesystem::exists(test::source(std::string("docs/") + first.page)));
  const double saved = before.step_ns * before.steps - after.step_ns * after.steps;
  EXPECT_NEAR(first.saving_ns * (first.is_of_whole ? 1 : before.steps), saved, saved / 3);
  EXPECT_TRUE(after.advice.empty()) << after.advice[0].finding;
  double shares = 0;
  for (const auto* parts : {&before.busy, &before.idle}) {
    for (const TimePart& each : *parts) shares += each.share;
  }
  EXPECT_NEAR(shares, 1, 1e-9);
}

Step kernel_of(timeline::Time time) {
  return [=](Script& script) { script.launch(1, time); };
}

Step after_call(Activity activity, const char* function, timeline::Time time, bool loads = false) {
  return [=](Script& script) {
    script.call(activity, function, time);
    script.spans.back().loads = loads;
    script.launch(1, 10);
  };
}

TEST(Diagnosis, SlowCallsAreFoundOnceOrInALoop) {
  expect_advice("first_call", 1,
                after_call(Activity::kLibrary, "cudnnConvolutionForward", 20'000, true),
                kernel_of(10));
  expect_advice("first_call", 1, after_call(Activity::kAllocation, "cudaMalloc", 190'000, true),
                kernel_of(10));
  expect_advice("first_call", 1, after_call(Activity::kPlan, "cublasCreate", 500), kernel_of(10));
  for (const int steps : {3, 500}) {
    expect_advice("plan_in_loop", steps, after_call(Activity::kPlan, "cufftPlan1d", 600, true),
                  kernel_of(10));
    expect_advice("allocation_in_loop", steps, after_call(Activity::kAllocation, "cudaMalloc", 70),
                  kernel_of(10));
    expect_advice("slow_query", steps, after_call(Activity::kCall, "cudaDeviceGetAttribute", 500),
                  kernel_of(10));
  }
}

TEST(Diagnosis, SmallWorkIsToldApartByWhatComesBetweenIt) {
  const auto fifty = [](bool waits) {
    return [=](Script& script) {
      script.launch(2, 1);
      for (int i = 0; i < 50; ++i) {
        script.launch(1, 1);
        script.spend(3);
        if (waits) script.call(Activity::kWait, "cudaMemcpy", 8);
      }
    };
  };
  expect_advice("tiny_kernels", 20, fifty(true), kernel_of(51));
  expect_advice("launch_bound", 20, fifty(false), kernel_of(51));
  expect_advice("products_one_by_one", 20, fifty(false), kernel_of(6),
                "Trace/Matmul/type:fp32/trans:nn/m:8/n:8/k:8");
}

TEST(Diagnosis, AProductIsJudgedByItsShapeAndTheCardsLimit) {
  expect_advice("product_shape", 20, kernel_of(920), kernel_of(390), kSkinnyRow, kSkinnyRow);
  expect_advice("product_shape", 20, kernel_of(252), kernel_of(45),
                "Trace/Matmul/type:bf16/trans:tn/m:2047/n:2047/k:128/batch:16");
  // Below the limit, but of no shape that could be mended.
  EXPECT_TRUE(diagnose(trace_of(20, kernel_of(252),
                                "Trace/Matmul/type:bf16/trans:tn/m:2048/n:2048/k:128/batch:16"))
                  .advice.empty());
}

TEST(Diagnosis, LargePageableCopiesAreFound) {
  const auto with_copy = [](Script& script) {
    script.launch(2, 900);
    script.spans.back().activity = Activity::kPageableCopy;
    script.launch(1, 300);
  };
  expect_advice("pageable_copies", 10, with_copy, kernel_of(300));
}

TEST(Diagnosis, TheCopiesThatLoadAModelAreInNoStep) {
  const auto copies_in_a_step = [](int weights, int inputs) {
    const auto copy = [](Script& script, int count, timeline::Time time) {
      for (int i = 0; i < count; ++i) {
        script.launch(1, time);
        script.spans.back().activity = Activity::kPageableCopy;
        script.spans[script.spans.size() - 2].activity = Activity::kCopy;
      }
    };
    const auto step = [&](Script& script) {
      if (script.now == 0) {
        copy(script, weights, 200);
        script.launch(9, 10);
      }
      copy(script, inputs, 50);
      for (uint32_t kernel = 2; kernel < 8; ++kernel) script.launch(kernel, 100);
      script.wait();
    };
    const warpwatch::Run run = trace_of(30, step, std::string("Trace/kernel/") + kCopyToCard);
    const std::vector<TimePart> busy = diagnose(run).busy;
    const auto copies = std::ranges::find(busy, kCopyToCard, &TimePart::name);
    return copies == busy.end() ? 0 : copies->ns;
  };
  for (const int weights : {16, 300}) {
    EXPECT_EQ(copies_in_a_step(weights, 0), 0);
    EXPECT_NEAR(copies_in_a_step(weights, 2), 100e3, 5e3);
  }
}

TEST(Diagnosis, ASlowLoaderIsShownAndGetsNoAdviceOnLaunches) {
  const auto step = [](Script& script) {
    script.spend(5000);
    for (uint32_t kernel = 1; kernel < 30; ++kernel) script.launch(kernel, 10);
    script.wait();
  };
  const warpwatch::Run run = trace_of(10, step, "Trace/kernel/k1");
  EXPECT_EQ(diagnose(run).idle_groups.at(0).name, "own code");
  EXPECT_TRUE(diagnose(run).advice.empty());
}

}  // namespace
}  // namespace warpwatch
