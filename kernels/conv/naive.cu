#include "kernels/conv/conv.h"

namespace warpwatch {
namespace {

constexpr int kThreads = 256;

__global__ void naive_conv(ConvView conv) {
  naive_conv_element(conv, int64_t{blockIdx.x} * kThreads + threadIdx.x);
}

}  // namespace

cudaError_t launch_naive_conv(const ConvView& conv, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>(ceil_div(conv.output_size(), kThreads));
  naive_conv<<<blocks, kThreads, 0, stream>>>(conv);
  return cudaGetLastError();
}

}  // namespace warpwatch
