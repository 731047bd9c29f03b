#pragma once

#include "kernels/common/memory.cuh"
#include "kernels/conv/layout.h"

namespace warpwatch {

constexpr unsigned kFloatBytes = sizeof(float);

// Where a thread's work lies.
struct ConvPlace {
  int image, first_filter;
  int left, top;     // Of the block's outputs.
  int across, down;  // In threads from there.
  int x, y;          // Of its own first output.
  bool has_outputs;
  SharedAddress weights, pixels;

  __device__ ConvPlace(const ConvView& conv, const ConvLayout& layout, const ConvForm& form) {
    const auto [tile, filter_tile] = layout.filter_tiles.divide(blockIdx.x);
    const auto [band, tile_across] = layout.tiles_across.divide(tile);
    const auto [own_image, tile_down] = layout.tiles_down.divide(band);
    const auto [row, column] = layout.across.divide(threadIdx.x);
    image = own_image;
    first_filter = static_cast<int>(filter_tile * blockDim.z + threadIdx.z) * form.filters;
    left = tile_across * layout.across.value() * form.width();
    top = tile_down * layout.down * form.lines;
    across = column;
    down = row;
    x = left + across * form.width();
    y = top + down * form.lines;
    has_outputs = down < layout.down && x < layout.out_width && y < layout.out_height &&
                  first_filter < conv.filters;
    const SharedAddress shared = shared_address(dynamic_shared<float>());
    weights = shared + threadIdx.z * layout.weights_bytes;
    pixels = shared + blockDim.z * layout.weights_bytes;
  }

  [[nodiscard]] __device__ float* output(const ConvView& conv, const ConvLayout& layout) const {
    return conv.output + (int64_t{image} * conv.filters + first_filter) * layout.out_plane +
           int64_t{y} * layout.out_width + x;
  }
};

}  // namespace warpwatch
