#include "kernels/reference/elements.cuh"

namespace warpwatch {
namespace {

using namespace reference;

__global__ void convert(const float* source, TensorView target, int64_t count) {
  const int64_t i = thread_index();
  if (i >= count) return;
  visit(target, [&]<class T>(T* data) {
    data[i] = static_cast<T>(std::is_integral_v<T> ? source[i] * 127 : source[i]);
  });
}

}  // namespace

cudaError_t launch_convert(const float* source, TensorView target, int64_t count) {
  convert<<<blocks_for(count), kThreads>>>(source, target, count);
  return cudaGetLastError();
}

}  // namespace warpwatch
