#include "warpwatch/suite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <utility>

#include "harness/selection/sweep.h"
#include "schema/names.h"

namespace warpwatch {
namespace {

constexpr const char* kFirstCall = "first_call";

size_t index_of(const Family& family, const std::string& axis) {
  const auto found = std::ranges::find(family.axes, axis, &Axis::name);
  if (found == family.axes.end())
    throw std::logic_error(fmt::format("{} has no axis '{}'", family.name, axis));
  return found - family.axes.begin();
}

Axis axis_that_takes(const std::string& name, const std::vector<AxisValue>& values) {
  Axis axis{name};
  for (const AxisValue& value : values) {
    if (const auto* number = std::get_if<int64_t>(&value)) {
      axis.min = std::min(axis.min, *number);
      axis.max = std::max(axis.max, *number);
    } else if (std::ranges::count(axis.choices, to_text(value)) == 0) {
      axis.choices.push_back(to_text(value));
    }
  }
  return axis;
}

}  // namespace

Axis first_call_axis() { return {.name = kFirstCall, .min = 0, .max = 1, .fallback = 0}; }

Family& Family::sweep(const std::string& axis, const std::vector<AxisValue>& values) {
  axes.push_back(axis_that_takes(axis, values));
  if (sweeps.empty()) sweeps.emplace_back();
  for (Sweep& each : sweeps) each.values[axis] = values;
  return *this;
}

Family& Family::sweep_tuples(std::initializer_list<std::string> names,
                             const std::vector<std::vector<AxisValue>>& tuples) {
  if (tuples.empty() ||
      std::ranges::any_of(tuples, [&](const auto& tuple) { return tuple.size() != names.size(); }))
    throw std::invalid_argument(
        fmt::format("each tuple of {} needs a value for {}", name, fmt::join(names, ", ")));
  if (sweeps.empty()) sweeps.emplace_back();
  const size_t first = axes.size();
  for (size_t column = 0; const std::string& axis : names) {
    std::vector<AxisValue> values;
    values.reserve(tuples.size());
    for (const auto& tuple : tuples) values.push_back(tuple[column]);
    axes.push_back(axis_that_takes(axis, values));
    ++column;
  }
  for (Sweep each : std::exchange(sweeps, {})) {
    for (const auto& tuple : tuples) {
      for (size_t i = 0; i < tuple.size(); ++i) each.values[axes[first + i].name] = {tuple[i]};
      sweeps.push_back(each);
    }
  }
  return *this;
}

Family& Family::variant(std::string variant_name, Clock clock) {
  std::erase_if(variants, [](const Variant& each) { return each.name.empty(); });
  variants.push_back({std::move(variant_name), clock});
  return *this;
}

int64_t Case::number(const std::string& axis) const {
  return std::get<int64_t>(values[index_of(*family, axis)]);
}

const std::string& Case::choice(const std::string& axis) const {
  return std::get<std::string>(values[index_of(*family, axis)]);
}

std::vector<int64_t> Case::extents(const std::string& axis) const {
  return extents_of(values[index_of(*family, axis)]);
}

bool Case::leaves_out(const std::string& axis) const {
  const size_t index = index_of(*family, axis);
  return values[index] == family->axes[index].fallback;
}

bool Case::is_first_call() const {
  return std::ranges::count(family->axes, kFirstCall, &Axis::name) > 0 &&
         values[index_of(*family, kFirstCall)] == AxisValue(1);
}

Clock Case::clock() const { return is_first_call() ? Clock::kProcess : variant->clock; }

std::string Case::why_impossible() const {
  return family->why_impossible ? family->why_impossible(*this) : "";
}

std::string Case::base_name() const {
  ParsedName parts{family->name, variant->name};
  for (size_t i = 0; i < values.size(); ++i) {
    const Axis& axis = family->axes[i];
    if (values[i] != axis.fallback) parts.axes.emplace_back(axis.name, to_text(values[i]));
  }
  return format_name(parts);
}

std::string Case::name() const { return fmt::format("{}/{}", base_name(), kManualTime); }

}  // namespace warpwatch
