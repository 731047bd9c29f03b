#pragma once

#include <type_traits>

namespace warpwatch {

// Turns a run-time value into a template argument: calls `use` with the first of Choices that is
// at least `value`, or with the last, as a std::integral_constant.
template <int First, int... Rest, class Use>
void with_at_least(int value, const Use& use) {
  if constexpr (sizeof...(Rest) > 0) {
    if (value > First) return with_at_least<Rest...>(value, use);
  }
  use(std::integral_constant<int, First>());
}

}  // namespace warpwatch
