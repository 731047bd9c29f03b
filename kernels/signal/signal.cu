#include "kernels/signal/signal.h"

namespace warpwatch {
namespace {

constexpr int kThreads = 256;

__device__ int64_t element() { return int64_t{blockIdx.x} * kThreads + threadIdx.x; }

unsigned blocks_for(int64_t count) { return static_cast<unsigned>(ceil_div(count, kThreads)); }

__global__ void swap_bins(float2* spectrum, int64_t n) {
  const int64_t bin = element();
  if (bin <= n / 2) spectrum[bin] = swapped_bin(spectrum[bin], bin, n);
}

__global__ void average_windows(const float* signal, float* averages, int64_t n) {
  const int64_t i = element();
  if (i < n) averages[i] = moving_average(signal, i);
}

__global__ void vector_add(const float* a, const float* b, float* sums, int64_t n) {
  const int64_t i = element();
  if (i < n) sums[i] = a[i] + b[i];
}

}  // namespace

cudaError_t launch_swap_bins(float2* spectrum, int64_t n, cudaStream_t stream) {
  swap_bins<<<blocks_for(n / 2 + 1), kThreads, 0, stream>>>(spectrum, n);
  return cudaGetLastError();
}

cudaError_t launch_moving_average(const float* signal, float* averages, int64_t n,
                                  cudaStream_t stream) {
  average_windows<<<blocks_for(n), kThreads, 0, stream>>>(signal, averages, n);
  return cudaGetLastError();
}

cudaError_t launch_vector_add(const float* a, const float* b, float* sums, int64_t n,
                              cudaStream_t stream) {
  vector_add<<<blocks_for(n), kThreads, 0, stream>>>(a, b, sums, n);
  return cudaGetLastError();
}

}  // namespace warpwatch
