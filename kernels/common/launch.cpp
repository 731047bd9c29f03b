#include "kernels/common/launch.h"

namespace warpwatch {
namespace {

// All that there is, as another thread may be about to launch it with more than this one.
cudaError_t allow_shared_memory(const void* kernel) {
  CardLimits card{};
  if (const cudaError_t error = find_limits(1, card); error != cudaSuccess) return error;
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              card.shared_bytes);
}

}  // namespace

cudaError_t find_limits(int multiprocessors, CardLimits& limits) {
  thread_local std::map<int, CardLimits> known;
  int device = 0;
  cudaError_t error = cudaGetDevice(&device);
  if (error == cudaSuccess && !known.contains(device)) {
    const auto ask = [&](cudaDeviceAttr attribute) {
      int value = 0;
      if (error == cudaSuccess) error = cudaDeviceGetAttribute(&value, attribute, device);
      return value;
    };
    const CardLimits card{.shared_bytes = ask(cudaDevAttrMaxSharedMemoryPerBlockOptin),
                          .architecture = 10 * ask(cudaDevAttrComputeCapabilityMajor) +
                                          ask(cudaDevAttrComputeCapabilityMinor)};
    if (error == cudaSuccess) known[device] = card;
  }
  if (error != cudaSuccess) return error;
  limits = known[device];
  limits.multiprocessors = std::max(multiprocessors, 1);
  return cudaSuccess;
}

cudaError_t Launch::enqueue(const void* kernel, void** arguments, cudaStream_t stream) const {
  constexpr int kSharedBytesUnasked = 48 << 10;
  if (shared_bytes > kSharedBytesUnasked) {
    if (const cudaError_t error = allow_shared_memory(kernel); error != cudaSuccess) return error;
  }
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // namespace warpwatch
