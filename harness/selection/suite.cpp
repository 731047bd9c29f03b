#include "warpwatch/suite.h"

#include <fmt/format.h>

#include <stdexcept>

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

}  // namespace

Axis first_call_axis() { return {.name = kFirstCall, .min = 0, .max = 1, .fallback = 0}; }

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
