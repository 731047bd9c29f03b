// Kernels of known cost, with which the clocks are calibrated and checked.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace warpwatch {

void launch_empty(cudaStream_t stream);

// Spins on the card's own nanosecond timer. Writes the time that passed if asked to.
void launch_spin(uint64_t nanoseconds, uint64_t* elapsed, cudaStream_t stream);

// Reads `bytes`, a multiple of 16, as fast as the card can. If `checksum` is not null, the sum of
// the 32-bit words is added to it, which is slower.
void launch_read(const void* data, size_t bytes, uint32_t* checksum, cudaStream_t stream);

}  // namespace warpwatch
