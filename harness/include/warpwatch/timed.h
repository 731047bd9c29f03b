// The device clock for an ordinary Google Benchmark. This header needs only C++17.
#pragma once

#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>

#include "warpwatch/internals/timed_loop.h"

namespace warpwatch {

// Register the benchmark with UseManualTime(), and write its loop as
//
//   for (auto _ : warpwatch::timed(state)) kernel<<<grid, block>>>(data);
//
// The body only enqueues work on `stream`, and runs as often as the stopping rule needs.
// `before` runs ahead of it each time, untimed, in place of PauseTiming() and ResumeTiming().
// It is static because the default stream depends on how the including file is compiled.
static inline internals::TimedLoop timed(benchmark::State& state, cudaStream_t stream = nullptr,
                                         std::function<void()> before = {}) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == nullptr) stream = cudaStreamPerThread;
#endif
  return {state, stream, std::move(before)};
}

// A main in place of BENCHMARK_MAIN, which also takes bench's flags, such as --l2 and --profile.
int run(int argc, char** argv);

}  // namespace warpwatch
