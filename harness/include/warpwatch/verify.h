#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "warpwatch/errors.h"

namespace warpwatch {

[[noreturn]] void throw_wrong_element(size_t index, double actual, double expected,
                                      double tolerance);

// Throws WrongResult unless every actual[i] is within `tolerance` of expected(i). NaN never is.
template <class Values, class Expected>
void expect_near(const Values& actual, const Expected& expected, double tolerance) {
  for (size_t i = 0; i < std::size(actual); ++i) {
    const auto value = static_cast<double>(actual[i]);
    const auto wanted = static_cast<double>(expected(i));
    const bool near = std::abs(value - wanted) <= tolerance;
    if (!near) throw_wrong_element(i, value, wanted, tolerance);
  }
}

// From a job's `verify`, once for each output: its error against a reference, and a hash of its
// bits. A comparison then says when either has changed.
void note_output(double relative_error, uint64_t hash);

inline void expect(bool condition, const char* otherwise) {
  if (!condition) throw WrongResult(otherwise);
}

}  // namespace warpwatch
