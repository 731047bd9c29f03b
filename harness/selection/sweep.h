// Axis values: reading them, checking them and combining them into cases.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/input_error.h"
#include "warpwatch/suite.h"

namespace warpwatch {

// "1,2", "1K..1M", "480x640" or "fp16,bf16". Throws InputError.
std::vector<AxisValue> parse_values(std::string_view text);
// "AXIS=VALUES". Throws InputError.
std::pair<std::string, std::vector<AxisValue>> parse_sweep(const std::string& text);
std::string to_text(const AxisValue& value);
// Empty for a word.
std::vector<int64_t> extents_of(const AxisValue& value);

// The values that a sweep gives each of the family's axes. Throws InputError if one has none.
std::vector<std::vector<AxisValue>> values_by_axis(const Family& family, const Sweep& sweep);
double count_combinations(const std::vector<std::vector<AxisValue>>& values);
// Calls `visit` with `each` at every combination of those values.
void visit_combinations(Case each, const std::vector<std::vector<AxisValue>>& values,
                        const std::function<void(const Case&)>& visit);
bool accepts(const Axis& axis, const AxisValue& value);
// Throws InputError for a value that the axis does not take.
void validate(const Family& family, const Axis& axis, const AxisValue& value);

// "a, b, c", for an error that lists the valid choices.
template <class Named>
std::string names_of(const std::vector<Named>& items) {
  std::vector<std::string_view> names;
  names.reserve(items.size());
  for (const Named& item : items) names.emplace_back(item.name);
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

// Throws InputError, which lists the valid names of this kind.
template <class Named>
const Named* find_named(const std::vector<Named>& items, std::string_view name, const char* kind) {
  const auto found = std::ranges::find(items, name, &Named::name);
  if (found == items.end()) {
    throw InputError(fmt::format("unknown {} '{}'; valid: {}", kind, name, names_of(items)));
  }
  return &*found;
}

}  // namespace warpwatch
