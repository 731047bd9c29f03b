#pragma once

#include <cmath>
#include <random>

#include "kernels/common/launch.h"

namespace warpwatch::test {

constexpr CardLimits kH100{132, 227 << 10, 90};

inline int log_uniform(std::mt19937& engine, double most) {
  return static_cast<int>(std::lround(std::pow(most, std::ldexp(engine(), -32))));
}

}  // namespace warpwatch::test
