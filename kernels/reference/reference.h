// Checks of results against their definitions, in double precision on the card, where a gigabyte
// takes milliseconds. They share no code with what they check, and run on the default stream.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/gemm/gemm.h"

namespace warpwatch {

enum class Element { kFp64, kFp32, kFp16, kBf16, kFp8, kInt8, kInt32 };

constexpr size_t size_of(Element element) {
  if (element == Element::kFp64) return 8;
  if (element == Element::kFp32 || element == Element::kInt32) return 4;
  return element == Element::kFp16 || element == Element::kBf16 ? 2 : 1;
}

struct TensorView {
  void* data;
  Element element;
};

// Rounds values in [-1, 1] to the target's type; int8 gets its whole range.
cudaError_t launch_convert(const float* source, TensorView target, int64_t count);

// The error allowed in a sum of products.
struct Tolerance {
  double of_magnitude = 0;  // Times the sum of the terms' absolute values.
  double of_value = 0;
  double absolute = 0;

  [[nodiscard]] WARPWATCH_PORTABLE double at(double value, double magnitude) const {
    return of_magnitude * magnitude + of_value * (value < 0 ? -value : value) + absolute;
  }
};

// Zeroed by the caller. Describes one of the wrong elements.
struct Mismatch {
  unsigned long long count;
  int64_t index;
  double actual, expected, tolerance;
};

struct Check {
  Tolerance tolerance;
  int64_t step;  // One element in this many is recomputed. All are checked to be finite.
  Mismatch* mismatch;
};

struct GemmOperands {
  GemmShape shape;
  TensorView a, b, c;
  bool transpose_a = false;
  bool transpose_b = false;
};

enum class ConvPass { kForward, kDataGradient, kFilterGradient };

struct ConvExtent {
  int size = 1;
  int window = 1;
  int padding = 0;
  int stride = 1;
  int dilation = 1;

  [[nodiscard]] WARPWATCH_PORTABLE int64_t slack() const {
    return int64_t{size} + 2 * int64_t{padding} - int64_t{dilation} * (window - 1) - 1;
  }
  [[nodiscard]] WARPWATCH_PORTABLE int out() const {
    return static_cast<int>(slack() / stride) + 1;
  }
};

struct ConvGeometry {
  int batch, channels, filters;
  ConvExtent depth, height, width;
  int groups = 1;
  bool flip = false;
  bool channels_last = false;
};

// The pass writes one of x, w and y from the other two.
struct ConvOperands {
  ConvGeometry geometry;
  ConvPass pass;
  TensorView x, w, y;
};

// `spectrum` should be the transform of `signal` times `scale`. A real signal has half a spectrum.
struct FftOperands {
  int length, dimensions, batch;
  bool real;
  float scale;
  float* signal;
  float* spectrum;
};

cudaError_t launch_check(const GemmOperands& gemm, const Check& check);
cudaError_t launch_check(const ConvOperands& conv, const Check& check);
cudaError_t launch_check(const FftOperands& fft, const Check& check);

}  // namespace warpwatch
