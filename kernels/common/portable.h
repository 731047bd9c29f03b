#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/include/warpwatch/internals/portable.h"

namespace warpwatch {

constexpr int kWarpSize = 32;
constexpr int kWidestAccess = 16;

template <class Integer>
WARPWATCH_PORTABLE constexpr Integer ceil_div(Integer value, int64_t divisor) {
  return static_cast<Integer>((value + divisor - 1) / divisor);
}

WARPWATCH_PORTABLE constexpr int round_up(int value, int multiple) {
  return ceil_div(value, multiple) * multiple;
}

WARPWATCH_PORTABLE bool is_aligned(const void* address, size_t bytes) {
  return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

}  // namespace warpwatch
