// What the five programs share. None of them links warpwatch.
#pragma once

#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

// The runtime and the libraries all return zero for success.
template <class Status>
void check(Status status) {
  if (static_cast<int>(status) == 0) return;
  std::fprintf(stderr, "a call of CUDA returned %d\n", static_cast<int>(status));
  std::exit(1);
}

inline bool makes_mistake(int argc, char** argv) {
  const std::string_view choice = argc == 2 ? argv[1] : "";
  if (choice == "mistake" || choice == "remedy") return choice == "mistake";
  std::fprintf(stderr, "usage: %s mistake|remedy\n", argv[0]);
  std::exit(2);
}

template <class Value = float>
Value* zeros_on_gpu(size_t count) {
  Value* values = nullptr;
  check(cudaMalloc(&values, count * sizeof(Value)));
  check(cudaMemset(values, 0, count * sizeof(Value)));
  return values;
}

// Runs the steps in the profiler's region, and prints the wall time of one.
template <class Step>
void time_steps(int warm_up, int steps, const Step& step) {
  for (int i = 0; i < warm_up; ++i) step();
  check(cudaDeviceSynchronize());
  check(cudaProfilerStart());
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < steps; ++i) step();
  check(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  check(cudaProfilerStop());
  check(cudaGetLastError());
  std::printf("wall: %.4f ms a step\n", time.count() / steps);
}
