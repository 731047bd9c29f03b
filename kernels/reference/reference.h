// Checks of results against their definitions, in double precision on the card, where a gigabyte
// takes milliseconds. They share no code with what they check, and run on the default stream.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/common/portable.h"
#include "schema/calls.h"

namespace warpwatch {

struct TensorView {
  void* data = nullptr;
  Element element = Element::kFp32;
};

// Rounds values in [-1, 1] to the target's type; whole numbers get the range of int8.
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

// Zeroed by the caller.
struct Findings {
  unsigned long long wrong;
  // One of the wrong elements.
  int64_t index;
  double actual, expected, tolerance;
  // Over the elements that were recomputed.
  double largest_error, largest_expected;
  unsigned long long hash;  // Of all elements.
};

struct Check {
  Tolerance tolerance;
  int64_t step;  // One element in this many is recomputed. All are checked to be finite.
  Findings* findings;
};

struct MatmulOperands {
  MatmulSpec spec;
  TensorView a, b, c;
  TensorView c_before = {}, bias = {}, a_scales = {}, b_scales = {};  // Where the spec has them.
};

struct ConvOperands : ConvSpec {
  TensorView x, w, y, biases;
};

// `spectrum` should be the transform of `signal`, which an inverse transform leaves unscaled.
struct FftOperands {
  FftSpec spec;
  TensorView signal, spectrum;
};

struct AttentionOperands {
  AttentionSpec spec;
  TensorView q, k, v, o;
  TensorView stats;  // For each query, the logarithm of its softmax's sum, in fp32.
  TensorView o_gradient, q_gradient, k_gradient, v_gradient;
};

enum class AttentionOutput { kO, kStats, kQGradient, kKGradient, kVGradient };

// The gradients are defined by `o` and `stats` as they are. Here the tolerance's magnitude is the
// root of the terms' squares, as each term is rounded to the tensors' type by itself.
struct AttentionResult {
  AttentionOperands operands;
  AttentionOutput output;
};

cudaError_t launch_check(const MatmulOperands& matmul, const Check& check);
cudaError_t launch_check(const ConvOperands& conv, const Check& check);
cudaError_t launch_check(const FftOperands& fft, const Check& check);
cudaError_t launch_check(const AttentionResult& attention, const Check& check);

}  // namespace warpwatch
