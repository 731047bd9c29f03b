#pragma once

#include <bit>
#include <cstdint>

#include "kernels/common/portable.h"

namespace warpwatch {

// Divides by multiplying. A card takes some twenty dependent steps to divide, which shows in a call
// of two microseconds. Exact for dividends from 0 to 2^31 - 1.
class Divisor {
 public:
  struct Result {
    int quotient, remainder;
  };

  explicit Divisor(int value)
      : value_(value), shift_(static_cast<int>(std::bit_width(value - 1U))) {
    factor_ = static_cast<uint32_t>((((uint64_t{1} << shift_) - value) << 32) / value + 1);
  }

  [[nodiscard]] WARPWATCH_PORTABLE int value() const { return value_; }

  [[nodiscard]] WARPWATCH_PORTABLE Result divide(uint32_t dividend) const {
    const auto high = static_cast<uint32_t>(uint64_t{dividend} * factor_ >> 32);
    const auto quotient = static_cast<int>((high + dividend) >> shift_);
    return {quotient, static_cast<int>(dividend) - quotient * value_};
  }

 private:
  int value_;
  uint32_t factor_ = 0;
  int shift_;
};

}  // namespace warpwatch
