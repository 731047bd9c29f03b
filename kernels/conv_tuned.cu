// With few channels a convolution is too thin for a matrix product, but it reuses its operands
// heavily. A block stages a tile of the image and the weights in shared memory. A thread keeps the
// sums of Lines x 4 pixels for Filters filters, so that it loads about one value per 25 operations.
// Limit: fp32 units only, so with many channels cuDNN's Winograd and tensor-core engines win.
#include "kernels/conv.h"
#include "kernels/dispatch.h"
#include "kernels/memory.cuh"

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

  // Zero stands in for padding and for filters past the last. The flip happens here.
  __device__ void fill(const ConvView& conv, const Tile& tile, int first_channel, int channels) {
    const int thread = static_cast<int>(threadIdx.x);
    const int64_t pixels = int64_t{conv.height} * conv.width;
    const float* image = conv.input + (int64_t{tile.image} * conv.channels + first_channel) * pixels;
    for (int i = thread; i < kHeight * kWidth; i += kThreads) {
      const int y = tile.top * Stride - conv.padding + i / kWidth;
      const int x = tile.left * Stride - conv.padding + i % kWidth;
      const bool inside = y >= 0 && y < conv.height && x >= 0 && x < conv.width;
      const float* source = image + (inside ? int64_t{y} * conv.width + x : 0);
#pragma unroll
      for (int c = 0; c < kChannels; ++c) {
        if (c < channels) copy_async<1>(&input[c][i], source + c * pixels, inside ? 1 : 0);
      }
    }
    constexpr int kTaps = Size * Size;
    for (int i = thread; i < Filters * kTaps; i += kThreads) {
      const int filter = tile.first_filter + i / kTaps;
      const int flipped = kTaps - 1 - i % kTaps;
      const float* source =
          conv.weights +
          (int64_t{min(filter, conv.filters - 1)} * conv.channels + first_channel) * kTaps +
          i % kTaps;
      for (int c = 0; c < channels; ++c, source += kTaps) {
        copy_async<1>(&weights[c][flipped / Size][flipped % Size * Filters + i / kTaps], source,
                      filter < conv.filters ? 1 : 0);
      }
    }
    commit_copies();
  }
};

// Where rows are not aligned for wide stores, the threads of a row trade pixels through `scratch`,
// so that each narrow store is still contiguous across them.
__device__ void store_row(float* row, int width_left, bool wide, const Pack<float, kPixels>& sums,
                          float* scratch) {
  const int across = static_cast<int>(threadIdx.x) % kThreadsAcross;
  if (wide) {
    if (across * kPixels < width_left) pack_at<kPixels>(row + across * kPixels) = sums;
    return;
  }
  __syncwarp();
  pack_at<kPixels>(scratch + across * kPixels) = sums;
  __syncwarp();
#pragma unroll
  for (int p = 0; p < kPixels; ++p) {
    const int x = across + p * kThreadsAcross;
    if (x < width_left) row[x] = scratch[x];
  }
}

template <int Size, int Stride, int Filters, int Lines>
__global__ void __launch_bounds__(kThreads, 4)
    direct_conv(ConvView conv, int3 tiles, int out_height, int out_width) {
  using Stage = Staging<Size, Stride, Filters, Lines>;
  __shared__ Stage stage;
  __shared__ alignas(kWidestAccess) float scratch[kThreadsDown][kTileWidth];
  const int block = static_cast<int>(blockIdx.x);
  const Tile tile{block / tiles.z / tiles.x / tiles.y, block % tiles.z * Filters,
                  block / tiles.z / tiles.x % tiles.y * kThreadsDown * Lines,
                  block / tiles.z % tiles.x * kTileWidth};
  const int across = static_cast<int>(threadIdx.x) % kThreadsAcross;
  const int down = static_cast<int>(threadIdx.x) / kThreadsAcross;

  Pack<float, kPixels> sums[Filters][Lines] = {};
  for (int first = 0; first < conv.channels; first += Stage::kChannels) {
    const int channels = min(Stage::kChannels, conv.channels - first);
    if (first > 0) __syncthreads();
    stage.fill(conv, tile, first, channels);
    await_copies<0>();
    for (int c = 0; c < channels; ++c) {
#pragma unroll 1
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
            sums[i % Filters][line].at[p] += window[line].at[p * Stride + i / Filters] * weights.at[i];
          }
        }
      }
    }
  }

  const bool wide = out_width % kPixels == 0 && is_aligned(conv.output, kWidestAccess);
  const int64_t plane = int64_t{out_height} * out_width;
#pragma unroll
  for (int line = 0; line < Lines; ++line) {
    const int y = tile.top + down * Lines + line;
    const int width_left = y < out_height ? out_width - tile.left : 0;
    float* row = conv.output + (int64_t{tile.image} * conv.filters + tile.first_filter) * plane +
                 int64_t{y} * out_width + tile.left;
#pragma unroll
    for (int f = 0; f < Filters; ++f, row += plane) {
      if (tile.first_filter + f >= conv.filters) break;
      store_row(row, width_left, wide, sums[f][line], scratch[down]);
    }
  }
}

template <int Size, int Stride, int Filters, int Lines = Stride == 1 ? 2 : 1>
void launch_direct(const ConvView& conv, cudaStream_t stream) {
  const int3 tiles{ceil_div(conv.out_width(), kTileWidth),
                   ceil_div(conv.out_height(), kThreadsDown * Lines),
                   ceil_div(conv.filters, Filters)};
  direct_conv<Size, Stride, Filters, Lines>
      <<<tiles.x * tiles.y * tiles.z * conv.batch, kThreads, 0, stream>>>(
          conv, tiles, conv.out_height(), conv.out_width());
}

}  // namespace

cudaError_t launch_tuned_conv(const ConvView& conv, cudaStream_t stream) {
  if (!tuned_conv_supports(conv)) return cudaErrorNotSupported;
  const bool tens_waste_less = round_up(conv.filters, 10) < round_up(conv.filters, 8);
  const int group = conv.filters <= 4 ? 4 : 8 + (tens_waste_less ? 2 : 0);
  with_at_least<3, 5, 7>(conv.filter_size, [&](auto size) {
    with_at_least<1, 2>(conv.stride, [&](auto stride) {
      with_at_least<4, 8, 10>(group, [&](auto filters) {
        launch_direct<decltype(size)::value, decltype(stride)::value, decltype(filters)::value>(
            conv, stream);
      });
    });
  });
  return cudaGetLastError();
}

}  // namespace warpwatch
