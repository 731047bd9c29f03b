#include "kernels/common/launch.h"

#include <set>
#include <utility>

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
  const auto launch = [&] {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
  };
  if (shared_bytes <= kSharedBytesUnasked) return launch();

  thread_local std::set<std::pair<int, const void*>> allowed;
  int device = 0;
  if (const cudaError_t error = cudaGetDevice(&device); error != cudaSuccess) return error;
  if (allowed.contains({device, kernel})) {
    if (const cudaError_t error = launch(); error != cudaErrorInvalidValue) return error;
    cudaGetLastError();  // The attribute is the context's, and this is a new one.
  }
  if (const cudaError_t error = allow_shared_memory(kernel); error != cudaSuccess) return error;
  allowed.emplace(device, kernel);
  return launch();
}

}  // namespace warpwatch
