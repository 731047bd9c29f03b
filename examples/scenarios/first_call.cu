// "cuDNN's convolution is many times slower than mine." The timed call is the first, and loads
// cuDNN's kernels. The remedy is a call beforehand.
#include <cudnn.h>

#include "scenario.h"

cudnnTensorDescriptor_t describe_images(int count, int channels, int size) {
  cudnnTensorDescriptor_t images = nullptr;
  check(cudnnCreateTensorDescriptor(&images));
  check(cudnnSetTensor4dDescriptor(images, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, count, channels,
                                   size, size));
  return images;
}

int main(int argc, char** argv) {
  const bool is_cold = makes_mistake(argc, argv);
  constexpr int kBatch = 10;
  constexpr int kChannels = 3;
  constexpr int kSize = 256;
  constexpr int kFilters = 10;
  constexpr int kFilterSize = 5;
  constexpr int kOutputSize = kSize - kFilterSize + 1;
  constexpr auto kAlgorithm = CUDNN_CONVOLUTION_FWD_ALGO_FFT_TILING;

  cudnnHandle_t cudnn = nullptr;
  check(cudnnCreate(&cudnn));
  auto* inputs = describe_images(kBatch, kChannels, kSize);
  auto* outputs = describe_images(kBatch, kFilters, kOutputSize);
  cudnnFilterDescriptor_t filters = nullptr;
  check(cudnnCreateFilterDescriptor(&filters));
  check(cudnnSetFilter4dDescriptor(filters, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, kFilters,
                                   kChannels, kFilterSize, kFilterSize));
  cudnnConvolutionDescriptor_t convolution = nullptr;
  check(cudnnCreateConvolutionDescriptor(&convolution));
  check(cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1, CUDNN_CONVOLUTION,
                                        CUDNN_DATA_FLOAT));
  size_t bytes = 0;
  check(cudnnGetConvolutionForwardWorkspaceSize(cudnn, inputs, filters, convolution, outputs,
                                                kAlgorithm, &bytes));

  char* workspace = zeros_on_gpu<char>(bytes);
  const float* input = zeros_on_gpu(kBatch * kChannels * kSize * kSize);
  const float* weights = zeros_on_gpu(kFilters * kChannels * kFilterSize * kFilterSize);
  float* output = zeros_on_gpu(kBatch * kFilters * kOutputSize * kOutputSize);
  const float one = 1;
  const float zero = 0;
  time_steps(is_cold ? 0 : 1, 1, [&] {
    check(cudnnConvolutionForward(cudnn, &one, inputs, input, filters, weights, convolution,
                                  kAlgorithm, workspace, bytes, &zero, outputs, output));
  });
}
