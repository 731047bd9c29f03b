#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/common/portable.h"

namespace warpwatch {

constexpr int kAverageWindow = 9;

// Swaps a bin's real and imaginary parts, and scales it for the inverse transform of n samples.
// The first bin, and the last if n is even, must stay real: given an imaginary part there, FFT
// libraries differ in what they return.
WARPWATCH_PORTABLE float2 swapped_bin(float2 value, int64_t bin, int64_t n) {
  const float scale = 1 / static_cast<float>(n);
  return {value.y * scale, bin == 0 || 2 * bin == n ? 0 : value.x * scale};
}

// Of the window that ends at `index`; before the start, the signal is zero.
template <class T>
WARPWATCH_PORTABLE T moving_average(const T* signal, int64_t index) {
  T sum = 0;
  for (int back = 0; back < kAverageWindow; ++back) sum += back <= index ? signal[index - back] : 0;
  return sum / kAverageWindow;
}

cudaError_t launch_swap_bins(float2* spectrum, int64_t n, cudaStream_t stream);
cudaError_t launch_moving_average(const float* signal, float* averages, int64_t n,
                                  cudaStream_t stream);
cudaError_t launch_vector_add(const float* a, const float* b, float* sums, int64_t n,
                              cudaStream_t stream);

}  // namespace warpwatch
