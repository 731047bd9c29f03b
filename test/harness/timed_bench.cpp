// Ordinary benchmarks, most of them with timed(). It is built with BENCHMARK_MAIN as C++17,
// with a reporter of its own, and with warpwatch::run beside a fixture.
#include "warpwatch/timed.h"

#include <chrono>
#include <thread>

#include "warpwatch/instruments.h"

#ifdef WITH_FIXTURE
#include "warpwatch/harness.h"
#endif

namespace {

void spin(cudaStream_t stream = nullptr) { warpwatch::launch_spin(10'000, nullptr, stream); }

void on_host(benchmark::State& state) {
  for (auto _ : state) std::this_thread::sleep_for(std::chrono::microseconds(state.range(0)));
  state.SetLabel("mine, all mine");
  state.SetComplexityN(state.range(0));
}
BENCHMARK(on_host)->Arg(200)->Arg(400)->UseRealTime()->Complexity(benchmark::oN);

void refuses(benchmark::State& state) { state.SkipWithError("not today"); }
BENCHMARK(refuses);

void default_stream(benchmark::State& state) {
  static int calls = 0;
  const auto start = std::chrono::steady_clock::now();
  for (auto _ : warpwatch::timed(state)) spin();
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  state.SetItemsProcessed(3 * state.iterations());
  state.counters["calls"] = ++calls;
  state.counters["wall_seconds"] = wall.count();
}
BENCHMARK(default_stream)->UseManualTime();
BENCHMARK(default_stream)->Name("forgetful");

void own_stream(benchmark::State& state, bool is_named) {
  cudaStream_t stream = nullptr;
  void* data = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMalloc(&data, 4096);
  for (auto _ : warpwatch::timed(state, is_named ? stream : nullptr)) {
    cudaMemsetAsync(data, 0, 4096, stream);
    spin(stream);
  }
  cudaFree(data);
  cudaStreamDestroy(stream);
}
BENCHMARK_CAPTURE(own_stream, named, true)->UseManualTime();
BENCHMARK_CAPTURE(own_stream, unnamed, false)->UseManualTime();

void breaks(benchmark::State& state) {
  int calls = 0;
  for (auto _ : warpwatch::timed(state)) {
    spin();
    if (++calls < 5) continue;
    state.SkipWithError("enough");
    break;
  }
}
BENCHMARK(breaks)->UseManualTime();

void resets_its_input(benchmark::State& state, bool pauses) {
  for (auto _ : warpwatch::timed(state, nullptr, [] { spin(); })) {
    if (pauses) {
      state.PauseTiming();
      state.ResumeTiming();
    }
    spin();
  }
}
BENCHMARK_CAPTURE(resets_its_input, before, false)->UseManualTime();
BENCHMARK_CAPTURE(resets_its_input, paused, true)->UseManualTime();

void synchronises_and_resets(benchmark::State& state) {
  for (auto _ : warpwatch::timed(state)) {
    spin();
    cudaDeviceSynchronize();
  }
  state.SetLabel("mine");
  cudaDeviceReset();
}
BENCHMARK(synchronises_and_resets)->UseManualTime();
BENCHMARK(default_stream)->Name("afterwards")->UseManualTime()->Repetitions(3);

}  // namespace

#ifdef WITH_FIXTURE

struct Idle : warpwatch::Fixture {
  warpwatch::Job prepare(const warpwatch::Case& /*shape*/) override {
    return {.call = [] {}};
  }
};

int main(int argc, char** argv) {
  warpwatch::Suite suite;
  auto& idle =
      suite.add<Idle>("Idle").sweep_tuples({"m", "kind"}, {{0, "a"}, {8, "b"}}).sweep("n", {1, 2});
  idle.variants[0] = {.clock = warpwatch::Clock::kHost, .needs_gpu = false};
  return warpwatch::run(argc, argv, suite);
}

#elif defined(WITH_OWN_REPORTER)

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::ConsoleReporter own;
  benchmark::RunSpecifiedBenchmarks(&own);
}

#else
BENCHMARK_MAIN();
#endif
