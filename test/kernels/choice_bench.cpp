// How long the host takes to choose a plan for an H100, over shapes of the whole range.
#include <benchmark/benchmark.h>

#include <cmath>
#include <random>

#include "kernels/conv/plan.h"
#include "kernels/gemm/plan.h"
#include "test/kernels/shapes.h"
#include "warpwatch/sampling.h"

namespace warpwatch::test {
namespace {

bool choose_gemm(std::mt19937& engine) {
  const GemmShape shape{log_uniform(engine, 1 << 20), log_uniform(engine, 64),
                        log_uniform(engine, 1 << 20), log_uniform(engine, 1000)};
  return choose_gemm_plan(shape, engine() % 2 == 0 ? 4 : 8, kH100, costs_for(90)).has_value();
}

bool choose_conv(std::mt19937& engine) {
  const ConvShape shape{log_uniform(engine, 256),      log_uniform(engine, 64),
                        6 + log_uniform(engine, 2000), 6 + log_uniform(engine, 2000),
                        log_uniform(engine, 256),      3 + 2 * static_cast<int>(engine() % 3)};
  return choose_conv_plan(shape, kH100, costs_for(90)).has_value();
}

void choice(benchmark::State& state, bool (*choose)(std::mt19937&)) {
  std::mt19937 engine(1);
  double worst = 0;
  for ([[maybe_unused]] auto each : state) {
    // The quicker of two, as the worst would otherwise be an interruption.
    std::mt19937 twin = engine;
    double seconds = INFINITY;
    for (std::mt19937* source : {&engine, &twin}) {
      const double start = steady_seconds();
      benchmark::DoNotOptimize(choose(*source));
      seconds = std::min(seconds, steady_seconds() - start);
    }
    state.SetIterationTime(seconds);
    worst = std::max(worst, seconds);
  }
  state.counters["worst_us"] = worst * 1e6;
}
BENCHMARK_CAPTURE(choice, gemm, choose_gemm)->UseManualTime()->Iterations(20'000);
BENCHMARK_CAPTURE(choice, conv, choose_conv)->UseManualTime()->Iterations(20'000);

}  // namespace
}  // namespace warpwatch::test
