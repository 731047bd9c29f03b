// What the host works out for the kernel: how a plan divides the convolution, and the launch.
#pragma once

#include "kernels/common/divisor.h"
#include "kernels/conv/plan.h"

namespace warpwatch {

// Shared memory has each group's weights, and then a plane of pixels for each channel. Both are
// kept by columns, so that a thread reads a column of either with wide loads.
struct ConvLayout {
  Divisor filter_tiles, tiles_across, tiles_down;
  Divisor across;  // Threads, and so pixels of output.
  Divisor width;   // Staged columns.
  int down, channels;
  int packs;  // Of four staged pixels, in a plane.
  int out_width, out_height;
  unsigned pitch, plane_bytes, weights_bytes;  // Between columns, planes and groups.
  int64_t in_plane, out_plane;                 // In values.
};

// The weights of one column of `filters` filters, padded for wide loads.
constexpr int column_weights(int filter_size, int filters) {
  return round_up(filter_size * filters, 4);
}

// Where a column of pixels starts in a plane. The columns of neighbouring threads are an odd number
// of 16-byte pieces apart, which keeps their loads in different banks.
constexpr unsigned column_start(unsigned column, unsigned pitch, int stride) {
  return column * pitch + (stride == 2 ? column / 2 * kWidestAccess : 0);
}

inline LaidOut<ConvLayout> lay_out(const ConvShape& shape, const ConvPlan& plan) {
  constexpr int kSize = sizeof(float);
  const int lines = plan.down * plan.form.lines;
  const int rows = (lines - 1) * shape.stride + shape.filter_size;
  const int width = (plan.across - 1) * shape.stride + shape.filter_size;
  const unsigned pitch = (ceil_div(rows, 4) | 1) * kWidestAccess;
  const unsigned channel_weights =
      shape.filter_size * column_weights(shape.filter_size, plan.form.filters);
  const ConvLayout layout{
      .filter_tiles = Divisor(ceil_div(shape.filters, plan.form.filters * plan.groups)),
      .tiles_across = Divisor(ceil_div(shape.out_width(), plan.across)),
      .tiles_down = Divisor(ceil_div(shape.out_height(), lines)),
      .across = Divisor(plan.across),
      .width = Divisor(width),
      .down = plan.down,
      .channels = plan.channels,
      .packs = width * ceil_div(rows, 4),
      .out_width = shape.out_width(),
      .out_height = shape.out_height(),
      .pitch = pitch,
      .plane_bytes = column_start(width, pitch, shape.stride),
      .weights_bytes = plan.channels * channel_weights * kSize,
      .in_plane = int64_t{shape.height} * shape.width,
      .out_plane = int64_t{shape.out_height()} * shape.out_width()};
  const int threads = round_up(plan.across * plan.down, kWarpSize);
  const auto staged_bytes =
      static_cast<int>(plan.groups * layout.weights_bytes + plan.channels * layout.plane_bytes);
  const int sums_bytes = plan.form.sums() * kSize * threads * (plan.slices - 1) * plan.groups;
  const int64_t blocks = int64_t{shape.batch} * layout.filter_tiles.value() *
                         layout.tiles_across.value() * layout.tiles_down.value();
  return {layout,
          {dimensions(blocks), dimensions(threads, plan.slices, plan.groups),
           std::max(staged_bytes, sums_bytes)}};
}

}  // namespace warpwatch
