#include "warpwatch/suite.h"

#include <fmt/format.h>

#include <stdexcept>

#include "harness/selection/sweep.h"
#include "schema/names.h"

namespace warpwatch {
namespace {

const AxisValue& value_of(const Case& benchmark_case, const std::string& axis) {
  const auto& axes = benchmark_case.family->axes;
  for (size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].name == axis) return benchmark_case.values[i];
  }
  throw std::logic_error(fmt::format("{} has no axis '{}'", benchmark_case.family->name, axis));
}

}  // namespace

int64_t Case::number(const std::string& axis) const {
  return std::get<int64_t>(value_of(*this, axis));
}

const std::string& Case::choice(const std::string& axis) const {
  return std::get<std::string>(value_of(*this, axis));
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
