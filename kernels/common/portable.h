#pragma once

#include <cstdint>

// For code that kernels run and that the host runs too, in a variant or in a test.
#ifdef __CUDACC__
#define WARPWATCH_PORTABLE __host__ __device__ __forceinline__
#else
#define WARPWATCH_PORTABLE inline
#endif

namespace warpwatch {

template <class Integer>
WARPWATCH_PORTABLE constexpr Integer ceil_div(Integer value, int64_t divisor) {
  return static_cast<Integer>((value + divisor - 1) / divisor);
}

WARPWATCH_PORTABLE constexpr int round_up(int value, int multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace warpwatch
