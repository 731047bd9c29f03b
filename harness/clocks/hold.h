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

// The architectures that the device code was compiled for, 90 for sm_90.
std::vector<int> compiled_architectures();

}  // namespace warpwatch
