#pragma once

#include <optional>
#include <string_view>

namespace warpwatch {

// Empty for a unit that Google Benchmark does not have.
constexpr std::optional<double> nanoseconds_in(std::string_view unit) {
  if (unit == "ns") return 1;
  if (unit == "us") return 1e3;
  if (unit == "ms") return 1e6;
  if (unit == "s") return 1e9;
  return std::nullopt;
}

}  // namespace warpwatch
