#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <vector>

namespace warpwatch {

// In pinned memory, which the host and the hold kernel both see.
struct HoldFlags {
  volatile uint32_t released;
  volatile uint32_t timed_out;
};

void launch_hold(HoldFlags* flags, uint64_t timeout_nanoseconds, cudaStream_t stream);

// An empty kernel that CUPTI's records show by this name, and that nothing else launches.
constexpr const char* kMarkName = "warpwatch_mark";
void launch_mark(cudaStream_t stream);

// Writes the cycles a microsecond of the multiprocessor that runs it.
void launch_count_cycles(double* megahertz, cudaStream_t stream);

// A fixed number of multiply-adds on every multiprocessor.
void launch_arithmetic(int multiprocessors, cudaStream_t stream);

// The architectures that the device code was compiled for, 90 for sm_90.
std::vector<int> compiled_architectures();

}  // namespace warpwatch
