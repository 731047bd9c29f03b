#include "kernels/reference/check.cuh"

namespace warpwatch {
namespace {

using namespace reference;

// A row of A or a column of B, in real numbers.
struct Line {
  int64_t first, step;
};

// An index counts real numbers: the two parts of a complex value are two elements.
struct MatmulDefinition : MatmulOperands {
  Strided stored_a, stored_b, stored_c;
  bool packed_c;

  [[nodiscard]] __device__ int64_t offset(int64_t index) const {
    if (packed_c) return index;
    return spec.complex ? stored_c.offset(index / 2) * 2 + index % 2 : stored_c.offset(index);
  }

  [[nodiscard]] __device__ Line line_of(const Strided& stored, bool contiguous, int64_t which,
                                        int64_t problem) const {
    return {
        spec.parts() * (problem * stored.batch_step + which * (contiguous ? stored.line_step : 1)),
        spec.parts() * (contiguous ? 1 : stored.line_step)};
  }

  // The type is looked at once, as this loop is much of the Sgemm family's time.
  [[nodiscard]] __device__ Sum real_sum(Line row, Line column) const {
    return visit(a, [&]<class T>(const T* a_data) {
      const T* left = a_data + row.first;
      const T* right = static_cast<const T*>(b.data) + column.first;
      Sum sum;
#pragma unroll 8
      for (int i = 0; i < spec.k; ++i, left += row.step, right += column.step)
        sum.add(widen(*left) * widen(*right));
      return sum;
    });
  }

  [[nodiscard]] __device__ Sum complex_sum(Line row, Line column, bool imaginary) const {
    const double a_sign = spec.a.transpose == Transpose::kConjugate ? -1 : 1;
    const double b_sign = spec.b.transpose == Transpose::kConjugate ? -1 : 1;
    Sum sum;
    for (int i = 0; i < spec.k; ++i, row.first += row.step, column.first += column.step) {
      const double b_real = load(b, column.first);
      const double b_imaginary = b_sign * load(b, column.first + 1);
      sum.add(load(a, row.first) * (imaginary ? b_imaginary : b_real));
      sum.add(a_sign * load(a, row.first + 1) * (imaginary ? b_real : -b_imaginary));
    }
    return sum;
  }

  [[nodiscard]] __device__ Sum sum(int64_t index, Share /*share*/) const {
    const int64_t value = spec.complex ? index / 2 : index;
    const int64_t line = value / spec.m;
    const int64_t problem = line / spec.n;
    const int64_t row = value - line * spec.m;
    const int64_t column = line - problem * spec.n;
    const Line left = line_of(stored_a, spec.a.transpose != Transpose::kNone, row, problem);
    const Line right = line_of(stored_b, spec.b.transpose == Transpose::kNone, column, problem);
    Sum sum = spec.complex ? complex_sum(left, right, index % 2 == 1) : real_sum(left, right);
    if (spec.scales != Scales::kNone) {
      const bool each = spec.scales == Scales::kVector;
      const double scale = load(a_scales, each ? row : 0) * load(b_scales, each ? column : 0);
      sum = {sum.value * scale, sum.magnitude * scale};
    }
    if (spec.beta != 0) sum.add(spec.beta * load(c_before, offset(index)));
    if (spec.bias) sum.add(load(bias, row * spec.parts() + index % spec.parts()));
    return sum;
  }

  [[nodiscard]] __device__ Sum finish(int64_t /*index*/, Sum sum) const {
    const double x = sum.value;
    if (spec.activation == Activation::kRelu && x < 0) sum.value = 0;
    if (spec.activation == Activation::kGelu) {
      // cuBLASLt's is the approximation by tanh.
      constexpr double kRootOfTwoOverPi = 0.7978845608028654;
      sum.value = x / 2 * (1 + tanh(kRootOfTwoOverPi * (x + 0.044715 * x * x * x)));
    }
    return sum;
  }
};

}  // namespace

cudaError_t launch_check(const MatmulOperands& matmul, const Check& check) {
  const MatmulSpec& spec = matmul.spec;
  const bool packed_c =
      spec.c.leading == MatrixSpec::kPacked && spec.c.batch_stride == MatrixSpec::kPacked;
  return run_check<false>(
      MatmulDefinition{matmul, spec.stored_a(), spec.stored_b(), spec.stored_c(), packed_c},
      matmul.c, spec.stored_c().count() * spec.parts(), check);
}

}  // namespace warpwatch
