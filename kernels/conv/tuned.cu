// With few channels a convolution is too thin for a matrix product, but it reuses its operands
// heavily. A block stages a tile of the image and the weights in shared memory. A thread keeps the
// sums of Lines x 4 pixels for Filters filters, so that it loads about one value per 25 operations.
// Limit: fp32 units only, so with many channels cuDNN's Winograd and tensor-core engines win.
#include "kernels/common/dispatch.h"
#include "kernels/common/memory.cuh"
#include "kernels/conv/conv.h"

namespace warpwatch {
namespace {

constexpr int kPixels = 4;
constexpr int kThreadsAcross = 16;
constexpr int kThreadsDown = 8;
constexpr int kThreads = kThreadsAcross * kThreadsDown;
constexpr int kTileWidth = kThreadsAcross * kPixels;

struct Tile {
  int image, first_filter, top, left;  // In the output.
};

template <int Size, int Stride, int Filters, int Lines>
struct Staging {
  static constexpr int kChannels = Stride == 1 ? 4 : 1;
  static constexpr int kHeight = (kThreadsDown * Lines - 1) * Stride + Size;
  static constexpr int kWindow = round_up((kPixels - 1) * Stride + Size, 4);
  static constexpr int kWidth = (kTileWidth - kPixels) * Stride + kWindow;
  static constexpr int kRowWeights = round_up(Size * Filters, 4);

  alignas(kWidestAccess) float input[kChannels][kHeight * kWidth];
  alignas(kWidestAccess) float weights[kChannels][Size][kRowWeights];

  // Zero stands in for padding.
  template <int Width>
  __device__ void fill_input(const ConvView& conv, const Tile& tile, int first_channel,
                             int channels) {
    const int64_t pixels = int64_t{conv.height} * conv.width;
    const float* image =
        conv.input + (int64_t{tile.image} * conv.channels + first_channel) * pixels;
    for (unsigned i = threadIdx.x * Width; i < kHeight * kWidth; i += kThreads * Width) {
      const int y = tile.top * Stride - conv.padding + static_cast<int>(i / kWidth);
      const int x = tile.left * Stride - conv.padding + static_cast<int>(i % kWidth);
      const bool inside = y >= 0 && y < conv.height && x >= 0 && x < conv.width;
      const float* source = image + (inside ? int64_t{y} * conv.width + x : 0);
#pragma unroll
      for (int c = 0; c < kChannels; ++c, source += pixels) {
        if (c < channels) copy_async<Width>(&input[c][i], source, inside);
      }
    }
  }

  // Flips the filters, and has zero for those past the last.
  __device__ void fill_weights(const ConvView& conv, const Tile& tile, int first_channel,
                               int channels) {
    constexpr int kTaps = Size * Size;
    for (unsigned i = threadIdx.x; i < Filters * kTaps; i += kThreads) {
      const int filter = tile.first_filter + static_cast<int>(i / kTaps);
      const unsigned flipped = kTaps - 1 - i % kTaps;
      const int64_t plane = int64_t{min(filter, conv.filters - 1)} * conv.channels + first_channel;
      const float* source = conv.weights + plane * kTaps + i % kTaps;
#pragma unroll
      for (int c = 0; c < kChannels; ++c, source += kTaps) {
        float* target = &weights[c][flipped / Size][flipped % Size * Filters + i / kTaps];
        if (c < channels) copy_async<1>(target, source, filter < conv.filters);
      }
    }
  }

  __device__ void fill(const ConvView& conv, const Tile& tile, int first_channel, int channels) {
    if (conv.width % 4 == 0 && conv.padding % 4 == 0 && is_aligned(conv.input, kWidestAccess)) {
      fill_input<4>(conv, tile, first_channel, channels);
    } else {
      fill_input<1>(conv, tile, first_channel, channels);
    }
    fill_weights(conv, tile, first_channel, channels);
    commit_copies();
    await_copies<0>();
  }
};

// Where rows are not aligned for wide stores, the threads of a row trade pixels through shared
// memory, so that each narrow store is still contiguous across them.
template <bool Wide, int Filters, int Lines>
__device__ void store(const ConvView& conv, const Tile& tile, int2 out,
                      const Pack<float, kPixels> (&sums)[Filters][Lines]) {
  alignas(kWidestAccess) __shared__ float scratch[kThreadsDown][kTileWidth];
  const int across = static_cast<int>(threadIdx.x % kThreadsAcross);
  const int down = static_cast<int>(threadIdx.x / kThreadsAcross);
  const int64_t plane = int64_t{out.y} * out.x;
#pragma unroll
  for (int line = 0; line < Lines; ++line) {
    const int y = tile.top + down * Lines + line;
    const int x = tile.left + across * (Wide ? kPixels : 1);
    const int filters = y < out.y && x < out.x ? conv.filters - tile.first_filter : 0;
    float* target = conv.output + (int64_t{tile.image} * conv.filters + tile.first_filter) * plane +
                    int64_t{y} * out.x + x;
#pragma unroll
    for (int f = 0; f < Filters; ++f, target += plane) {
      if constexpr (Wide) {
        if (f < filters) pack_at<kPixels>(target) = sums[f][line];
      } else {
        __syncwarp();
        pack_at<kPixels>(&scratch[down][across * kPixels]) = sums[f][line];
        __syncwarp();
        for (int offset = 0; offset < kTileWidth; offset += kThreadsAcross) {
          if (f < filters && x + offset < out.x) target[offset] = scratch[down][across + offset];
        }
      }
    }
  }
}

template <int Size, int Stride, int Filters, int Lines>
__global__ void __launch_bounds__(kThreads, Lines == 1 ? 5 : 4)
    direct_conv(ConvView conv, uint3 tiles, int2 out) {
  using Stage = Staging<Size, Stride, Filters, Lines>;
  // Unrolled, two lines would outgrow the instruction cache.
  constexpr int kRowsUnrolled = Lines == 1 ? Size : 1;
  __shared__ Stage stage;
  const unsigned place = blockIdx.x / tiles.z;
  const Tile tile{static_cast<int>(place / tiles.x / tiles.y),
                  static_cast<int>(blockIdx.x % tiles.z) * Filters,
                  static_cast<int>(place / tiles.x % tiles.y) * kThreadsDown * Lines,
                  static_cast<int>(place % tiles.x) * kTileWidth};
  const int across = static_cast<int>(threadIdx.x % kThreadsAcross);
  const int down = static_cast<int>(threadIdx.x / kThreadsAcross);

  Pack<float, kPixels> sums[Filters][Lines] = {};
  for (int first = 0; first < conv.channels; first += Stage::kChannels) {
    const int channels = min(Stage::kChannels, conv.channels - first);
    if (first > 0) __syncthreads();
    stage.fill(conv, tile, first, channels);
#pragma unroll 1
    for (int c = 0; c < channels; ++c) {
#pragma unroll kRowsUnrolled
      for (int r = 0; r < Size; ++r) {
        Pack<float, Stage::kWindow> window[Lines];
#pragma unroll
        for (int line = 0; line < Lines; ++line) {
          const int y = (down * Lines + line) * Stride + r;
          window[line] = pack_at<Stage::kWindow>(
              &stage.input[c][y * Stage::kWidth + across * kPixels * Stride]);
        }
        const auto weights = pack_at<Stage::kRowWeights>(stage.weights[c][r]);
#pragma unroll
        for (int i = 0; i < Size * Filters; ++i) {
#pragma unroll
          for (int pixel = 0; pixel < Lines * kPixels; ++pixel) {
            const int line = pixel / kPixels;
            const int p = pixel % kPixels;
            sums[i % Filters][line].at[p] +=
                window[line].at[p * Stride + i / Filters] * weights.at[i];
          }
        }
      }
    }
  }

  if (out.x % kPixels == 0 && is_aligned(conv.output, kWidestAccess)) {
    store<true>(conv, tile, out, sums);
  } else {
    store<false>(conv, tile, out, sums);
  }
}

template <int Size, int Stride, int Filters, int Lines>
void launch_direct(const ConvView& conv, cudaStream_t stream) {
  const uint3 tiles{ceil_div<unsigned>(conv.out_width(), kTileWidth),
                    ceil_div<unsigned>(conv.out_height(), kThreadsDown * Lines),
                    ceil_div<unsigned>(conv.filters, Filters)};
  direct_conv<Size, Stride, Filters, Lines>
      <<<tiles.x * tiles.y * tiles.z * conv.batch, kThreads, 0, stream>>>(
          conv, tiles, {conv.out_width(), conv.out_height()});
}

}  // namespace

cudaError_t launch_tuned_conv(const ConvView& conv, int multiprocessors, cudaStream_t stream) {
  if (!tuned_conv_supports(conv)) return cudaErrorNotSupported;
  const bool tens_waste_less = round_up(conv.filters, 10) < round_up(conv.filters, 8);
  const int group = conv.filters <= 4 ? 4 : 8 + (tens_waste_less ? 2 : 0);
  // Two lines load less for each sum, but need a few waves of blocks to keep the card even.
  constexpr int kBlocksForTwoLines = 12;
  const bool two_lines = conv.output_size() / group / (2 * kThreads * kPixels) >=
                         int64_t{kBlocksForTwoLines} * multiprocessors;
  with_at_least<3, 5, 7>(conv.filter_size, [&](auto size) {
    with_at_least<4, 8, 10>(group, [&](auto filters) {
      constexpr int kSize = decltype(size)::value;
      constexpr int kFilters = decltype(filters)::value;
      if (conv.stride == 2) return launch_direct<kSize, 2, kFilters, 1>(conv, stream);
      if (two_lines) return launch_direct<kSize, 1, kFilters, 2>(conv, stream);
      launch_direct<kSize, 1, kFilters, 1>(conv, stream);
    });
  });
  return cudaGetLastError();
}

}  // namespace warpwatch
