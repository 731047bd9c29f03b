#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/common/portable.h"

namespace warpwatch {

// A true convolution (the filter is flipped) of fp32 NCHW images with square filters.
struct ConvShape {
  int batch, channels, height, width, filters, filter_size;
  int padding = 0;
  int stride = 1;

  [[nodiscard]] WARPWATCH_PORTABLE int out_height() const {
    return (height + 2 * padding - filter_size) / stride + 1;
  }
  [[nodiscard]] WARPWATCH_PORTABLE int out_width() const {
    return (width + 2 * padding - filter_size) / stride + 1;
  }
  [[nodiscard]] WARPWATCH_PORTABLE int64_t output_size() const {
    return int64_t{batch} * filters * out_height() * out_width();
  }
};

struct ConvView : ConvShape {
  const float* input;
  const float* weights;
  float* output;
};

// What one thread of the naive kernel does.
WARPWATCH_PORTABLE void naive_conv_element(const ConvView& conv, int64_t index) {
  if (index >= conv.output_size()) return;
  const int64_t line = index / conv.out_width();
  const int64_t plane = line / conv.out_height();
  const int left = static_cast<int>(index % conv.out_width()) * conv.stride - conv.padding;
  const int top = static_cast<int>(line % conv.out_height()) * conv.stride - conv.padding;
  const int size = conv.filter_size;
  const int64_t pixels = int64_t{conv.height} * conv.width;
  const float* image = conv.input + plane / conv.filters * conv.channels * pixels;
  const float* filter = conv.weights + plane % conv.filters * conv.channels * size * size;
  float sum = 0;
  for (int c = 0; c < conv.channels; ++c, image += pixels, filter += int64_t{size} * size) {
    for (int r = 0; r < size; ++r) {
      for (int s = 0; s < size; ++s) {
        const int y = top + r;
        const int x = left + s;
        if (y < 0 || y >= conv.height || x < 0 || x >= conv.width) continue;
        sum += image[int64_t{y} * conv.width + x] * filter[(size - 1 - r) * size + size - 1 - s];
      }
    }
  }
  conv.output[index] = sum;
}

cudaError_t launch_naive_conv(const ConvView& conv, cudaStream_t stream);

constexpr const char* kTunedConvRange = "3x3, 5x5 and 7x7 filters at stride 1 or 2";

constexpr bool tuned_conv_supports(const ConvShape& shape) {
  return (shape.filter_size == 3 || shape.filter_size == 5 || shape.filter_size == 7) &&
         shape.stride <= 2;
}

cudaError_t launch_tuned_conv(const ConvView& conv, int multiprocessors, cudaStream_t stream);

// The steps of a convolution by FFT, between the transforms. Planes are `rows` x `columns`.
struct SpectralPlanes {
  int rows, columns;
  float* padded;     // The images' planes, then the filters'.
  float2* spectra;   // Of `padded`.
  float2* products;  // One for each image and filter.
  float* full;       // Of `products`, before cropping.
};

cudaError_t launch_spectral_pad(const ConvView& conv, const SpectralPlanes& planes,
                                cudaStream_t stream);
cudaError_t launch_spectral_multiply(const ConvView& conv, const SpectralPlanes& planes,
                                     cudaStream_t stream);
cudaError_t launch_spectral_crop(const ConvView& conv, const SpectralPlanes& planes,
                                 cudaStream_t stream);

}  // namespace warpwatch
