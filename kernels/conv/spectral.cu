#include "kernels/conv/conv.h"

namespace warpwatch {
namespace {

constexpr int kThreads = 256;
constexpr int kLanes = 32;
constexpr int kLinesPerBlock = kThreads / kLanes;

// Padding and cropping give each line of a plane to a warp.
__device__ int64_t line_of_warp() { return int64_t{blockIdx.x} * kLinesPerBlock + threadIdx.y; }

__global__ void pad_planes(ConvView conv, SpectralPlanes planes, int64_t lines) {
  const int64_t line = line_of_warp();
  if (line >= lines) return;
  const int64_t images = int64_t{conv.batch} * conv.channels;
  const int64_t plane = line / planes.rows;
  const bool image = plane < images;
  const int height = image ? conv.height : conv.filter_size;
  const int width = image ? conv.width : conv.filter_size;
  const int margin = image ? conv.padding : 0;
  const float* source =
      (image ? conv.input : conv.weights) + (image ? plane : plane - images) * height * width;
  const int y = static_cast<int>(line % planes.rows) - margin;
#pragma unroll 4
  for (int column = static_cast<int>(threadIdx.x); column < planes.columns; column += kLanes) {
    const int x = column - margin;
    const bool inside = y >= 0 && y < height && x >= 0 && x < width;
    planes.padded[line * planes.columns + column] =
        inside ? __ldg(source + int64_t{y} * width + x) : 0;
  }
}

__global__ void multiply_spectra(ConvView conv, SpectralPlanes planes, int64_t bins,
                                 unsigned blocks_per_plane) {
  const unsigned plane = blockIdx.x / blocks_per_plane;
  const int64_t bin = int64_t{blockIdx.x % blocks_per_plane} * kThreads + threadIdx.x;
  if (bin >= bins) return;
  const float2* image = planes.spectra + bins * conv.channels * (plane / conv.filters) + bin;
  const float2* filter =
      planes.spectra + bins * conv.channels * (conv.batch + plane % conv.filters) + bin;
  float2 sum{};
  for (int c = 0; c < conv.channels; ++c) {
    const float2 x = image[c * bins];
    const float2 w = filter[c * bins];
    sum.x += x.x * w.x - x.y * w.y;
    sum.y += x.x * w.y + x.y * w.x;
  }
  planes.products[plane * bins + bin] = sum;
}

// The first filter_size - 1 rows and columns have wrapped around; the rest is the result.
__global__ void crop_planes(ConvView conv, SpectralPlanes planes, int64_t lines) {
  const int64_t line = line_of_warp();
  if (line >= lines) return;
  const int width = conv.out_width();
  const int skipped = conv.filter_size - 1;
  const int64_t row =
      line / conv.out_height() * planes.rows + line % conv.out_height() * conv.stride + skipped;
  const float* source = planes.full + row * planes.columns + skipped;
  const float scale = 1 / (static_cast<float>(planes.rows) * static_cast<float>(planes.columns));
#pragma unroll 4
  for (int x = static_cast<int>(threadIdx.x); x < width; x += kLanes) {
    conv.output[line * width + x] = __ldg(source + int64_t{x} * conv.stride) * scale;
  }
}

cudaError_t launch_by_line(void (*kernel)(ConvView, SpectralPlanes, int64_t), const ConvView& conv,
                           const SpectralPlanes& planes, int64_t lines, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>(ceil_div(lines, kLinesPerBlock));
  kernel<<<blocks, dim3(kLanes, kLinesPerBlock), 0, stream>>>(conv, planes, lines);
  return cudaGetLastError();
}

}  // namespace

cudaError_t launch_spectral_pad(const ConvView& conv, const SpectralPlanes& planes,
                                cudaStream_t stream) {
  const int64_t lines = (int64_t{conv.batch} + conv.filters) * conv.channels * planes.rows;
  return launch_by_line(pad_planes, conv, planes, lines, stream);
}

cudaError_t launch_spectral_multiply(const ConvView& conv, const SpectralPlanes& planes,
                                     cudaStream_t stream) {
  const int64_t bins = int64_t{planes.rows} * (planes.columns / 2 + 1);
  const auto blocks_per_plane = static_cast<unsigned>(ceil_div(bins, kThreads));
  multiply_spectra<<<blocks_per_plane * conv.batch * conv.filters, kThreads, 0, stream>>>(
      conv, planes, bins, blocks_per_plane);
  return cudaGetLastError();
}

cudaError_t launch_spectral_crop(const ConvView& conv, const SpectralPlanes& planes,
                                 cudaStream_t stream) {
  return launch_by_line(crop_planes, conv, planes, conv.output_size() / conv.out_width(), stream);
}

}  // namespace warpwatch
