#pragma once

#include <vector>

#include "kernels/conv/conv.h"

namespace warpwatch::test {

// In double precision, on the host, and the other way round from the kernels: each input pixel is
// spread over the full convolution, which is then cropped.
inline std::vector<double> reference_conv(const ConvShape& shape, const std::vector<float>& input,
                                          const std::vector<float>& weights) {
  std::vector<double> output(shape.output_size());
  const int size = shape.filter_size;
  const auto cropped = [&](int full, int extent) {
    const int at = full + shape.padding - (size - 1);
    return at >= 0 && at % shape.stride == 0 && at / shape.stride < extent ? at / shape.stride : -1;
  };
  for (int i = 0; i < std::ssize(input); ++i) {
    const int plane = i / shape.width / shape.height;
    for (int tap = 0; tap < size * size; ++tap) {
      const int y = cropped(i / shape.width % shape.height + tap / size, shape.out_height());
      const int x = cropped(i % shape.width + tap % size, shape.out_width());
      for (int f = 0; f < shape.filters && y >= 0 && x >= 0; ++f) {
        const int result = plane / shape.channels * shape.filters + f;
        output[(result * shape.out_height() + y) * shape.out_width() + x] +=
            double{input[i]} *
            weights[(f * shape.channels + plane % shape.channels) * size * size + tap];
      }
    }
  }
  return output;
}

}  // namespace warpwatch::test
