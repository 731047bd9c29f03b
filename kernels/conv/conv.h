#pragma once

#include "kernels/common/portable.h"
#include "kernels/include/warpwatch/kernels.h"

namespace warpwatch {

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
