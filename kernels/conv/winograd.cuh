// Winograd's F(2, 5) down the image: two lines of output take six products for each column of a
// 5 x 5 filter, and not ten. A block stages pixels and weights as their values at six points. A
// thread keeps four neighbouring pixels of Lines lines, for Filters filters.
// Limit: in a column, every pixel meets every weight, and those products cancel only up to their
// rounding. So a sum needs many terms.
#pragma once

#include "kernels/conv/place.cuh"

namespace warpwatch {

// The points are 0, plus and minus each of these, and infinity. They round half as much as the
// usual 1/2 and 1, and their products are exact.
constexpr float kNear = 0.625F;
constexpr float kFar = 1.5F;

__device__ inline Pack<float, kPoints> pixels_at_points(const float (&d)[kPoints]) {
  constexpr float kNear2 = kNear * kNear;
  constexpr float kFar2 = kFar * kFar;
  const auto outer = [&](int i) {
    return d[i + 4] - (kNear2 + kFar2) * d[i + 2] + kNear2 * kFar2 * d[i];
  };
  const auto inner = [&](float point, float other2) {
    return (d[4] - other2 * d[2]) + point * (d[3] - other2 * d[1]);
  };
  return {outer(0),
          inner(kNear, kFar2),
          inner(-kNear, kFar2),
          inner(kFar, kNear2),
          inner(-kFar, kNear2),
          outer(1)};
}

__device__ constexpr float finite_point(int index) {
  return index == 0 ? 0 : (index <= 2 ? kNear : kFar) * (index % 2 == 1 ? 1.0F : -1.0F);
}

// Flips the filters, and has zero for those past the last.
template <int Filters>
__device__ void stage_weight_points(float* shared, const ConvView& conv, int first_filter) {
  constexpr int kSize = kWinogradSize;
  constexpr int kOfPoint = column_weights(kSize, Filters);
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < conv.channels * kSize * Filters; i += blockDim.x) {
    const unsigned channel = i / (kSize * Filters);
    const unsigned tap = i % (kSize * Filters);
    const unsigned filter = first_filter + tap % Filters;
    const float* column = conv.weights +
                          (int64_t{filter} * conv.channels + channel) * kSize * kSize +
                          (kSize - 1 - tap / Filters);
    float taps[kSize];
#pragma unroll
    for (int r = 0; r < kSize; ++r)
      taps[r] = load_or_zero(column + r * kSize, filter < conv.filters);
    float* target = shared + channel * kPoints * kOfPoint + tap;
#pragma unroll
    for (int p = 0; p < kPoints - 1; ++p) {
      float value = taps[0];
      float scale = 1;
#pragma unroll
      for (int r = 1; r < kSize; ++r) {
        value = value * finite_point(p) + taps[r];
        scale /= finite_point(p) - finite_point((p + r) % kSize);
      }
      target[p * kOfPoint] = value * scale;
    }
    target[(kPoints - 1) * kOfPoint] = taps[0];
  }
}

// From `top` and `left` of an image. Padding becomes zeros.
__device__ inline void stage_pixel_points(SharedAddress shared, const float* image,
                                          const ConvView& conv, const ConvLayout& layout, int top,
                                          int left) {
  constexpr int kInFlight = 3;  // Channels.
#pragma unroll 1
  for (unsigned i = thread_in_block(); i < layout.packs; i += blockDim.x * blockDim.z) {
    const auto [pair, column] = layout.width.divide(i);
    // As unsigned numbers, places before the image are past its end too.
    const unsigned x = left + column;
    const unsigned y = top + 2 * pair;
    const unsigned height = x < conv.width ? conv.height : 0;
    const float* source = image + int64_t{top + 2 * pair} * conv.width + (left + column);
    SharedAddress target = shared + pair * kPoints * layout.pitch + column * kFloatBytes;
#pragma unroll 1
    for (int first = 0; first < conv.channels; first += kInFlight) {
      float pixels[kInFlight][kPoints];
#pragma unroll
      for (int c = 0; c < kInFlight; ++c, source = kept(source + layout.in_plane)) {
        const unsigned end = first + c < conv.channels ? height : 0;
#pragma unroll
        for (int r = 0; r < kPoints; ++r)
          pixels[c][r] = load_or_zero(source + r * conv.width, y + r < end);
      }
#pragma unroll
      for (int c = 0; c < kInFlight; ++c, target += layout.plane_bytes) {
        if (c > 0 && first + c >= conv.channels) break;
        const auto points = pixels_at_points(pixels[c]);
#pragma unroll
        for (int p = 0; p < kPoints; ++p)
          *at_shared<float>(target + p * layout.pitch) = points.at[p];
      }
    }
  }
}

// The products at one point, of all channels.
template <int Pairs, int Filters>
__device__ void add_point(Pack<float, 4> (&sums)[Pairs * Filters], const ConvLayout& layout,
                          SharedAddress pixels, SharedAddress weights) {
  constexpr int kOfPoint = column_weights(kWinogradSize, Filters);
  const SharedAddress end = weights + layout.weights_bytes;
#pragma unroll 1
  do {
    Pack<float, 8> windows[Pairs];
    for (int i = 0; i < Pairs; ++i)
      windows[i] = pack_at<8>(at_shared<float>(pixels + i * kPoints * layout.pitch));
    const auto taps = pack_at<kOfPoint>(at_shared<float>(weights));
#pragma unroll
    for (int tap = 0; tap < kWinogradSize * Filters; ++tap) {
#pragma unroll
      for (int i = 0; i < 4 * Pairs; ++i) {
        sums[i / 4 * Filters + tap % Filters].at[i % 4] +=
            windows[i / 4].at[i % 4 + tap / Filters] * taps.at[tap];
      }
    }
    pixels += layout.plane_bytes;
    weights += kPoints * kOfPoint * kFloatBytes;
  } while (weights < end);
}

template <int Lines, int Filters>
__global__ void __launch_bounds__(
    most_threads(ConvForm{Lines, Filters, ConvKernel::kWinograd}.registers()), 1)
    winograd_conv(ConvView conv, ConvLayout layout) {
  constexpr int kPacks = Lines / 2 * Filters;
  const ConvPlace place(conv, layout, {Lines, Filters, ConvKernel::kWinograd});
  stage_weight_points<Filters>(at_shared<float>(place.weights), conv, place.first_filter);
  stage_pixel_points(place.pixels,
                     conv.input + int64_t{place.image} * conv.channels * layout.in_plane, conv,
                     layout, place.top - conv.padding, place.left - conv.padding);
  __syncthreads();
  if (!place.has_outputs) return;

  const SharedAddress mine = place.pixels + place.down * (Lines / 2) * kPoints * layout.pitch +
                             place.across * kWidestAccess;
  const auto add = [&](auto& sums, int p) {
    add_point<Lines / 2, Filters>(
        sums, layout, mine + p * layout.pitch,
        place.weights + p * column_weights(kWinogradSize, Filters) * kFloatBytes);
  };
  Pack<float, 4> lines[2][kPacks] = {};
  add(lines[0], 0);
  add(lines[1], kPoints - 1);
#pragma unroll 1
  for (int p = 1; p < kPoints - 1; ++p) {
    Pack<float, 4> sums[kPacks] = {};
    add(sums, p);
#pragma unroll
    for (int i = 0; i < 4 * kPacks; ++i) {
      lines[0][i / 4].at[i % 4] += sums[i / 4].at[i % 4];
      lines[1][i / 4].at[i % 4] += sums[i / 4].at[i % 4] * finite_point(p);
    }
  }

  const auto store = [&](auto put) {
    float* output = place.output(conv, layout);
#pragma unroll
    for (int f = 0; f < Filters; ++f, output = kept(output + layout.out_plane)) {
      if (place.first_filter + f >= conv.filters) break;
#pragma unroll
      for (int line = 0; line < Lines; ++line) {
        if (place.y + line < layout.out_height)
          put(output + line * layout.out_width, lines[line % 2][line / 2 * Filters + f]);
      }
    }
  };
  if (layout.out_width % 4 == 0 && is_aligned(conv.output, kWidestAccess))
    return store([](float* at, const Pack<float, 4>& sums) { in_global(&pack_at<4>(at)) = sums; });
  store([&](float* at, const Pack<float, 4>& sums) {
    for (int i = 0; i < 4; ++i)
      if (place.x + i < layout.out_width) in_global(at + i) = sums.at[i];
  });
}

}  // namespace warpwatch
