#pragma once

#include <cstddef>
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

// The same for the index of `value` in Choices, which is an array.
template <const auto& Choices, size_t Index = 0, class Value, class Use>
void with_index_in(const Value& value, const Use& use) {
  if constexpr (Index + 1 < Choices.size()) {
    if (value != Choices[Index]) return with_index_in<Choices, Index + 1>(value, use);
  }
  use(std::integral_constant<size_t, Index>());
}

}  // namespace warpwatch
