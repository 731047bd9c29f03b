// With few channels a convolution is too thin for a matrix product, but it reuses its operands
// heavily. A block stages a tile of the image and the weights in shared memory. A thread keeps the
// sums of Lines pixels, one above the other, for Filters filters. Neighbouring threads so have
// neighbouring pixels, and no width or alignment is special.
// Limit: fp32 units only, so with many channels cuDNN's Winograd and tensor-core engines win.
#pragma once

#include "kernels/common/partial_sums.cuh"
#include "kernels/conv/layout.h"

namespace warpwatch {

constexpr unsigned kFloatBytes = sizeof(float);

// Flips the filters, and has zero for those past the last.
template <int Size, int Filters>
__device__ void stage_weights(SharedAddress shared, const ConvView& conv, int first_filter,
                              int first_channel, int channels) {
  constexpr int kTaps = Size * Size;
  const float* global =
      conv.weights + (int64_t{first_filter} * conv.channels + first_channel) * kTaps;
  const unsigned threads = blockDim.x * blockDim.y;
#pragma unroll 1
  for (unsigned i = threadIdx.y * blockDim.x + threadIdx.x; i < channels * kTaps; i += threads) {
    const unsigned flipped = kTaps - 1 - i % kTaps;
    const unsigned column = i / kTaps * Size + flipped % Size;
    auto* target = at_shared<float>(
        shared + (column * column_weights(Size, Filters) + flipped / Size * Filters) * kFloatBytes);
    const float* source = kept(global + i);
#pragma unroll
    for (int f = 0; f < Filters; ++f, source += int64_t{conv.channels} * kTaps)
      copy_async(target + f, source, first_filter + f < conv.filters);
  }
}

// From `top` and `left` of an image. Padding becomes zeros.
template <int Stride>
__device__ void stage_pixels(SharedAddress shared, const float* image, const ConvView& conv,
                             const ConvLayout& layout, int top, int left, int channels) {
  const int threads = kept(static_cast<int>(blockDim.x * blockDim.y * blockDim.z));
  const float* corner = kept(image + int64_t{top} * conv.width + left);
  const SharedAddress end = kept(shared + channels * layout.plane_bytes);
#pragma unroll 1
  for (int i = thread_in_block(); i < layout.packs; i += threads) {
    const auto [pack, column] = layout.width.divide(i);
    // As unsigned numbers, places before the image are past its end too.
    const unsigned x = left + column;
    const unsigned y = top + 4 * pack;
    const unsigned height = x < conv.width ? conv.height : 0;
    const float* source = corner + (4 * pack * conv.width + column);
    SharedAddress target =
        shared + column_start(column, layout.pitch, Stride) + pack * kWidestAccess;
#pragma unroll 1
    do {
      source = kept(source);
#pragma unroll
      for (int r = 0; r < 4; ++r)
        copy_async(at_shared<float>(target) + r, source + r * conv.width, y + r < height);
      source += layout.in_plane;
      target += layout.plane_bytes;
    } while (target < end);
  }
}

// One column of the filters, on the column of pixels under it.
template <int Size, int Stride, int Lines, int Filters>
__device__ void add_column(float (&sums)[Lines * Filters], SharedAddress pixels,
                           SharedAddress weights) {
  const auto window = pack_at<round_up((Lines - 1) * Stride + Size, 4)>(at_shared<float>(pixels));
  const auto taps = pack_at<column_weights(Size, Filters)>(at_shared<float>(weights));
#pragma unroll
  for (int r = 0; r < Size; ++r) {
#pragma unroll
    for (int f = 0; f < Filters; ++f) {
#pragma unroll
      for (int line = 0; line < Lines; ++line)
        sums[line * Filters + f] += window.at[line * Stride + r] * taps.at[r * Filters + f];
    }
  }
}

// This slice's share of the channels whose weights end at `end`.
template <int Size, int Stride, int Lines, int Filters>
__device__ void add_channels(float (&sums)[Lines * Filters], const ConvLayout& layout,
                             SharedAddress pixels, SharedAddress weights, SharedAddress end) {
  constexpr unsigned kColumnBytes = column_weights(Size, Filters) * kFloatBytes;
  // Unrolled, the larger forms would outgrow the instruction cache.
  constexpr int kUnrolled = Lines * Filters * Size * Size <= 800 ? Size : 1;
  constexpr bool kCanSlice = ConvForm{Lines, Filters}.is_small();
  const unsigned slice = kCanSlice ? threadIdx.y : 0;
  const unsigned slices = kCanSlice ? blockDim.y : 1;
  pixels = kept(pixels + slice * layout.plane_bytes);
  weights = kept(weights + slice * Size * kColumnBytes);
#pragma unroll 1
  while (weights < end) {
    SharedAddress column = pixels;
#pragma unroll kUnrolled
    for (int tap = 0; tap < Size; ++tap) {
      add_column<Size, Stride, Lines, Filters>(sums, column, weights);
      column +=
          column_start(tap + 1, layout.pitch, Stride) - column_start(tap, layout.pitch, Stride);
      weights += kColumnBytes;
      // Or each turn would multiply to find them, and so wait for the units that sum.
      if constexpr (kUnrolled == 1) {
        column = kept(column);
        weights = kept(weights);
      }
    }
    pixels += slices * layout.plane_bytes;
    weights += (slices - 1) * Size * kColumnBytes;
  }
}

// Of the first `lines` lines and `filters` filters.
template <int Lines, int Filters>
__device__ void store(const float (&sums)[Lines * Filters], float* output, const ConvLayout& layout,
                      int lines, int filters) {
#pragma unroll
  for (int f = 0; f < Filters; ++f, output += layout.out_plane) {
    if (f >= filters) break;
    output = kept(output);
#pragma unroll
    for (int line = 0; line < Lines; ++line) {
      if (line < lines) in_global(output + line * layout.out_width) = sums[line * Filters + f];
    }
  }
}

template <int Size, int Stride, int Lines, int Filters>
__global__ void __launch_bounds__(most_threads(ConvForm{Lines, Filters}.registers()), 1)
    direct_conv(ConvView conv, ConvLayout layout) {
  constexpr bool kIsSmall = ConvForm{Lines, Filters}.is_small();
  const auto [place, filter_tile] = layout.filter_tiles.divide(blockIdx.x);
  const auto [band, tile_across] = layout.tiles_across.divide(place);
  const auto [image, tile_down] = layout.tiles_down.divide(band);
  const auto [down, across] = layout.across.divide(threadIdx.x);
  const int first_filter = static_cast<int>(filter_tile * blockDim.z + threadIdx.z) * Filters;
  const int left = tile_across * layout.across.value();
  const int top = tile_down * layout.down * Lines;
  const int x = left + across;
  const int y = top + down * Lines;
  const bool has_outputs = down < layout.down && x < layout.out_width && y < layout.out_height &&
                           first_filter < conv.filters;
  const SharedAddress shared = shared_address(dynamic_shared<float>());
  const SharedAddress weights = shared + threadIdx.z * layout.weights_bytes;
  const SharedAddress pixels = shared + blockDim.z * layout.weights_bytes;

  float sums[Lines * Filters] = {};
  int first = 0;
#pragma unroll 1
  do {
    const int channels = kIsSmall ? min(layout.channels, conv.channels - first) : conv.channels;
    if (first > 0) __syncthreads();
    stage_pixels<Stride>(
        pixels, conv.input + (int64_t{image} * conv.channels + first) * layout.in_plane, conv,
        layout, top * Stride - conv.padding, left * Stride - conv.padding, channels);
    stage_weights<Size, Filters>(weights, conv, first_filter, first, channels);
    commit_copies();
    const SharedAddress mine = pixels + column_start(across * Stride, layout.pitch, Stride) +
                               down * Lines * Stride * kFloatBytes;
    const SharedAddress end =
        weights + channels * Size * column_weights(Size, Filters) * kFloatBytes;
    await_copies<0>();
    add_channels<Size, Stride, Lines, Filters>(sums, layout, mine, weights,
                                               kept(has_outputs ? end : 0));
    first += layout.channels;
  } while (kIsSmall && first < conv.channels);

  if constexpr (kIsSmall) {
    if (blockDim.y > 1) __syncthreads();
    add_slices(sums);
    if (threadIdx.y != 0) return;
  }
  if (!has_outputs) return;
  float* output = conv.output + (int64_t{image} * conv.filters + first_filter) * layout.out_plane +
                  int64_t{y} * layout.out_width + x;
  store<Lines, Filters>(sums, output, layout, layout.out_height - y, conv.filters - first_filter);
}

}  // namespace warpwatch
