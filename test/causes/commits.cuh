// Kernels before and after commits that make them slower. AFTER chooses the side.
#pragma once

#include <warpwatch/timed.h>

constexpr bool kAfter = AFTER;

// Enough to fill a GPU several times.
constexpr unsigned kBlocks = 8192;
constexpr unsigned kThreads = 256;
constexpr size_t kFloats = size_t{1} << 26;

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Each of its values is about 0.75.
inline float* filled_buffer() {
  float* values = nullptr;
  cudaMalloc(&values, kFloats * sizeof(float));
  cudaMemset(values, 0x3F, kFloats * sizeof(float));
  return values;
}

// A benchmark of `launch`, which gets an input and an output.
inline bool add_commit(const char* name, void (*launch)(const float*, float*)) {
  const auto run = [launch](benchmark::State& state) {
    static const float* const in = filled_buffer();
    static float* const out = filled_buffer();
    for (auto _ : warpwatch::timed(state)) launch(in, out);
  };
  return benchmark::RegisterBenchmark(name, run)->UseManualTime() != nullptr;
}

#define COMMIT(name, ...)        \
  static const bool has_##name = \
      add_commit(#name, []([[maybe_unused]] const float* in, float* out) { name __VA_ARGS__; })
