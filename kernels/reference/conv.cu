#include "kernels/reference/reference.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

namespace warpwatch {
namespace {

constexpr int kThreads = 256;

__device__ int64_t thread_index() { return int64_t{blockIdx.x} * kThreads + threadIdx.x; }

unsigned blocks_for(int64_t threads) { return static_cast<unsigned>(ceil_div(threads, kThreads)); }

template <class Visitor>
__device__ auto visit(const TensorView& tensor, const Visitor& visitor) {
  void* data = tensor.data;
  if (tensor.element == Element::kFp32) return visitor(static_cast<float*>(data));
  if (tensor.element == Element::kFp64) return visitor(static_cast<double*>(data));
  if (tensor.element == Element::kFp16) return visitor(static_cast<__half*>(data));
  if (tensor.element == Element::kBf16) return visitor(static_cast<__nv_bfloat16*>(data));
  if (tensor.element == Element::kFp8) return visitor(static_cast<__nv_fp8_e4m3*>(data));
  if (tensor.element == Element::kInt8) return visitor(static_cast<int8_t*>(data));
  return visitor(static_cast<int32_t*>(data));
}

template <class T>
__device__ double widen(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return static_cast<float>(value);
  }
}

__device__ double load(const TensorView& tensor, int64_t i) {
  return visit(tensor, [&](const auto* data) { return widen(data[i]); });
}

__global__ void convert(const float* source, TensorView target, int64_t count) {
  const int64_t i = thread_index();
  if (i >= count) return;
  const float value = source[i];
  void* data = target.data;
  if (target.element == Element::kFp16) static_cast<__half*>(data)[i] = __float2half(value);
  if (target.element == Element::kBf16)
    static_cast<__nv_bfloat16*>(data)[i] = __float2bfloat16(value);
  if (target.element == Element::kFp8) static_cast<__nv_fp8_e4m3*>(data)[i] = __nv_fp8_e4m3(value);
  if (target.element == Element::kInt8)
    static_cast<int8_t*>(data)[i] = static_cast<int8_t>(value * 127);
}

struct Sum {
  double value = 0;
  double magnitude = 0;

  __device__ void add(double term) {
    value += term;
    magnitude += fabs(term);
  }
};

// Which share of an output's terms a thread adds.
struct Share {
  int first, step;
};

__device__ Sum define(const GemmOperands& gemm, int64_t index, Share /*share*/) {
  const GemmShape& shape = gemm.shape;
  const int64_t row = index % shape.m;
  const int64_t column = index / shape.m % shape.n;
  const int64_t problem = index / shape.c_size();
  const int64_t a = problem * shape.a_size() + (gemm.transpose_a ? row * shape.k : row);
  const int64_t b = problem * shape.b_size() + (gemm.transpose_b ? column : column * shape.k);
  const int64_t a_step = gemm.transpose_a ? 1 : shape.m;
  const int64_t b_step = gemm.transpose_b ? shape.n : 1;
  // The type is looked at once, as this loop is much of the Sgemm family's time.
  return visit(gemm.a, [&]<class T>(const T* a_data) {
    const T* left = a_data + a;
    const T* right = static_cast<const T*>(gemm.b.data) + b;
    Sum sum;
#pragma unroll 8
    for (int i = 0; i < shape.k; ++i, left += a_step, right += b_step)
      sum.add(widen(*left) * widen(*right));
    return sum;
  });
}

// An image's or filter's number, a channel and a place; also the extents of such a tensor.
struct Position {
  int outer, channel, z, y, x;
};

struct Layout {
  Position extent;
  bool channels_last;

  [[nodiscard]] WARPWATCH_PORTABLE int64_t places() const {
    return int64_t{extent.z} * extent.y * extent.x;
  }
  [[nodiscard]] int64_t size() const { return places() * extent.channel * extent.outer; }

  [[nodiscard]] __device__ int64_t offset(const Position& at) const {
    const int64_t place = (int64_t{at.z} * extent.y + at.y) * extent.x + at.x;
    return channels_last ? (at.outer * places() + place) * extent.channel + at.channel
                         : (int64_t{at.outer} * extent.channel + at.channel) * places() + place;
  }

  [[nodiscard]] __device__ Position position(int64_t index) const {
    const int64_t place = (channels_last ? index / extent.channel : index) % places();
    return {static_cast<int>(index / places() / extent.channel),
            static_cast<int>((channels_last ? index : index / places()) % extent.channel),
            static_cast<int>(place / extent.x / extent.y),
            static_cast<int>(place / extent.x % extent.y), static_cast<int>(place % extent.x)};
  }
};

struct ConvDefinition : ConvOperands {
  Layout x_layout, w_layout, y_layout;
};

// The input coordinate that a tap reads for an output, or -1 in the padding.
__device__ int source_of(const ConvExtent& extent, bool flip, int out, int tap) {
  const int at = out * extent.stride - extent.padding +
                 (flip ? extent.window - 1 - tap : tap) * extent.dilation;
  return at >= 0 && at < extent.size ? at : -1;
}

// The output coordinate for which a tap reads an input, or -1 if there is none.
__device__ int target_of(const ConvExtent& extent, bool flip, int in, int tap) {
  const int at = in + extent.padding - (flip ? extent.window - 1 - tap : tap) * extent.dilation;
  return at >= 0 && at % extent.stride == 0 && at / extent.stride < extent.out()
             ? at / extent.stride
             : -1;
}

// The forward pass sums over a group's channels, and the data gradient over its filters.
__device__ Sum sum_over_window(const ConvDefinition& conv, int64_t index) {
  const ConvGeometry& g = conv.geometry;
  const bool forward = conv.pass == ConvPass::kForward;
  const Position at = (forward ? conv.y_layout : conv.x_layout).position(index);
  const int own_group_size = (forward ? g.filters : g.channels) / g.groups;
  const int other_group_size = (forward ? g.channels : g.filters) / g.groups;
  const int first_other = at.channel / own_group_size * other_group_size;
  const auto across = [&](const ConvExtent& extent, int own, int tap) {
    return forward ? source_of(extent, g.flip, own, tap) : target_of(extent, g.flip, own, tap);
  };
  Sum sum;
  for (int t = 0; t < g.depth.window; ++t) {
    for (int r = 0; r < g.height.window; ++r) {
      for (int s = 0; s < g.width.window; ++s) {
        Position other{at.outer, first_other, across(g.depth, at.z, t), across(g.height, at.y, r),
                       across(g.width, at.x, s)};
        if (other.z < 0 || other.y < 0 || other.x < 0) continue;
        for (int i = 0; i < other_group_size; ++i, ++other.channel) {
          const Position tap = forward
                                   ? Position{at.channel, i, t, r, s}
                                   : Position{other.channel, at.channel % own_group_size, t, r, s};
          sum.add(load(conv.w, conv.w_layout.offset(tap)) *
                  (forward ? load(conv.x, conv.x_layout.offset(other))
                           : load(conv.y, conv.y_layout.offset(other))));
        }
      }
    }
  }
  return sum;
}

__device__ Sum sum_over_outputs(const ConvDefinition& conv, int64_t index, Share share) {
  const ConvGeometry& g = conv.geometry;
  const Position tap = conv.w_layout.position(index);
  const Position& out = conv.y_layout.extent;
  const int channel = tap.outer / (g.filters / g.groups) * (g.channels / g.groups) + tap.channel;
  Sum sum;
  for (int line = share.first; line < g.batch * out.z * out.y; line += share.step) {
    Position y{line / out.y / out.z, tap.outer, line / out.y % out.z, line % out.y, 0};
    Position x{y.outer, channel, source_of(g.depth, g.flip, y.z, tap.z),
               source_of(g.height, g.flip, y.y, tap.y), 0};
    for (; y.x < out.x && x.z >= 0 && x.y >= 0; ++y.x) {
      x.x = source_of(g.width, g.flip, y.x, tap.x);
      if (x.x < 0) continue;
      sum.add(load(conv.x, conv.x_layout.offset(x)) * load(conv.y, conv.y_layout.offset(y)));
    }
  }
  return sum;
}

__device__ Sum define(const ConvDefinition& conv, int64_t index, Share share) {
  return conv.pass == ConvPass::kFilterGradient ? sum_over_outputs(conv, index, share)
                                                : sum_over_window(conv, index);
}

struct FftDefinition : FftOperands {
  int64_t points, bins;  // Of one transform.
};

// `index` counts floats: the real and the imaginary part of a bin are two outputs.
__device__ Sum define(const FftDefinition& fft, int64_t index, Share share) {
  const unsigned length = fft.length;
  const unsigned row_bins = fft.real ? length / 2 + 1 : length;
  const int64_t bin = index / 2 % fft.bins;
  const uint64_t frequency[3] = {static_cast<uint64_t>(bin % row_bins),
                                 static_cast<uint64_t>(bin / row_bins % length),
                                 static_cast<uint64_t>(bin / row_bins / length)};
  const int parts = fft.real ? 1 : 2;
  const float* signal = fft.signal + index / 2 / fft.bins * fft.points * parts;
  Sum sum;
  for (int64_t point = share.first; point < fft.points; point += share.step) {
    const auto place = static_cast<unsigned>(point);
    // Reduced as a whole number, so that the angle is exact however long the transform.
    const uint64_t turns =
        (frequency[0] * (place % length) + frequency[1] * (place / length % length) +
         frequency[2] * (place / length / length)) %
        length;
    double sine = 0;
    double cosine = 0;
    sincospi(-2.0 * static_cast<double>(turns) / length, &sine, &cosine);
    const double real = signal[point * parts];
    const double imaginary = fft.real ? 0 : signal[point * 2 + 1];
    sum.add(fft.scale *
            (index % 2 == 0 ? real * cosine - imaginary * sine : real * sine + imaginary * cosine));
  }
  return sum;
}

__device__ void report(Mismatch* mismatch, int64_t index, double actual, double expected,
                       double tolerance) {
  if (atomicAdd(&mismatch->count, 1) != 0) return;
  mismatch->index = index;
  mismatch->actual = actual;
  mismatch->expected = expected;
  mismatch->tolerance = tolerance;
}

// Shared is false for a thread to an output, and true for a block to one, where sums are long.
template <bool Shared, class Definition>
__global__ void recompute(Definition definition, TensorView output, int64_t size, Check check) {
  const int64_t slot = Shared ? blockIdx.x : thread_index();
  // Scattered within its step, which could otherwise keep to one row or channel.
  const auto scatter = static_cast<int64_t>(static_cast<uint64_t>(slot) * 0x9E3779B97F4A7C15 >> 20);
  const int64_t index = slot * check.step + scatter % check.step;
  if (index >= size) return;
  Sum sum = define(definition, index,
                   Shared ? Share{static_cast<int>(threadIdx.x), kThreads} : Share{0, 1});
  if constexpr (Shared) {
    __shared__ double values[kThreads];
    __shared__ double magnitudes[kThreads];
    values[threadIdx.x] = sum.value;
    magnitudes[threadIdx.x] = sum.magnitude;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int i = 1; i < kThreads; ++i) {
      sum.value += values[i];
      sum.magnitude += magnitudes[i];
    }
  }
  const double actual = load(output, index);
  const double tolerance = check.tolerance.at(sum.value, sum.magnitude);
  const bool near = fabs(actual - sum.value) <= tolerance;
  if (!near) report(check.mismatch, index, actual, sum.value, tolerance);
}

__global__ void require_finite(TensorView output, int64_t size, Mismatch* mismatch) {
  const int64_t i = thread_index();
  if (i < size && !isfinite(load(output, i))) report(mismatch, i, load(output, i), NAN, 0);
}

template <bool Shared, class Definition>
cudaError_t run_check(const Definition& definition, TensorView output, int64_t size,
                      const Check& check) {
  const int64_t slots = ceil_div(size, check.step);
  const unsigned blocks = Shared ? static_cast<unsigned>(slots) : blocks_for(slots);
  recompute<Shared><<<blocks, kThreads>>>(definition, output, size, check);
  if (check.step > 1) require_finite<<<blocks_for(size), kThreads>>>(output, size, check.mismatch);
  return cudaGetLastError();
}

}  // namespace

cudaError_t launch_convert(const float* source, TensorView target, int64_t count) {
  convert<<<blocks_for(count), kThreads>>>(source, target, count);
  return cudaGetLastError();
}

cudaError_t launch_check(const GemmOperands& gemm, const Check& check) {
  return run_check<false>(gemm, gemm.c, gemm.shape.c_size() * gemm.shape.batch, check);
}

cudaError_t launch_check(const ConvOperands& conv, const Check& check) {
  const ConvGeometry& g = conv.geometry;
  const ConvDefinition definition{
      conv,
      {{g.batch, g.channels, g.depth.size, g.height.size, g.width.size}, g.channels_last},
      {{g.filters, g.channels / g.groups, g.depth.window, g.height.window, g.width.window},
       g.channels_last},
      {{g.batch, g.filters, g.depth.out(), g.height.out(), g.width.out()}, g.channels_last}};
  if (conv.pass == ConvPass::kFilterGradient) {
    return run_check<true>(definition, conv.w, definition.w_layout.size(), check);
  }
  return conv.pass == ConvPass::kForward
             ? run_check<false>(definition, conv.y, definition.y_layout.size(), check)
             : run_check<false>(definition, conv.x, definition.x_layout.size(), check);
}

cudaError_t launch_check(const FftOperands& fft, const Check& check) {
  int64_t rows = 1;
  for (int i = 1; i < fft.dimensions; ++i) rows *= fft.length;
  const FftDefinition definition{fft, rows * fft.length,
                                 rows * (fft.real ? fft.length / 2 + 1 : fft.length)};
  return run_check<true>(definition, {fft.spectrum, Element::kFp32},
                         2 * definition.bins * fft.batch, check);
}

}  // namespace warpwatch
