#include "kernels/reference/check.cuh"

namespace warpwatch {
namespace {

using namespace reference;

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

struct LaidOutConv : ConvOperands {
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
__device__ Sum sum_over_window(const LaidOutConv& conv, int64_t index) {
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

__device__ Sum sum_over_outputs(const LaidOutConv& conv, int64_t index, Share share) {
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

struct ConvDefinition : LaidOutConv {
  [[nodiscard]] __device__ static int64_t offset(int64_t index) { return index; }

  [[nodiscard]] __device__ Sum sum(int64_t index, Share share) const {
    return pass == ConvPass::kFilterGradient ? sum_over_outputs(*this, index, share)
                                             : sum_over_window(*this, index);
  }

  [[nodiscard]] __device__ Sum finish(int64_t index, Sum sum) const {
    if (bias) sum.add(load(biases, y_layout.position(index).channel));
    return sum;
  }
};

}  // namespace

cudaError_t launch_check(const ConvOperands& conv, const Check& check) {
  const ConvGeometry& g = conv.geometry;
  const ConvDefinition definition{
      {conv,
       {{g.batch, g.channels, g.depth.size, g.height.size, g.width.size}, g.channels_last},
       {{g.filters, g.channels / g.groups, g.depth.window, g.height.window, g.width.window},
        g.channels_last},
       {{g.batch, g.filters, g.depth.out(), g.height.out(), g.width.out()}, g.channels_last}}};
  if (conv.pass == ConvPass::kFilterGradient) {
    return run_check<true>(definition, conv.w, definition.w_layout.size(), check);
  }
  return conv.pass == ConvPass::kForward
             ? run_check<false>(definition, conv.y, definition.y_layout.size(), check)
             : run_check<false>(definition, conv.x, definition.x_layout.size(), check);
}

}  // namespace warpwatch
