#include "schema/kernel_launch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace warpwatch {
namespace {

template <class Kernel, class Visit>
void visit_fields(Kernel& kernel, const Visit& visit) {
  visit("name", kernel.name);
  visit("grid", kernel.grid);
  visit("block", kernel.block);
  visit("registers", kernel.registers);
  visit("occupancy", kernel.occupancy);
  visit("launches", kernel.launches);
  visit("ns", kernel.ns);
}

}  // namespace

std::string KernelLaunch::describe() const {
  return fmt::format("{} <<<{}, {}>>> {} registers{}{}", name, fmt::join(grid, "x"),
                     fmt::join(block, "x"), registers,
                     occupancy > 0 ? fmt::format(", {:.0f}% occupancy", 100 * occupancy) : "",
                     launches == 1 ? "" : fmt::format(", {} times", launches));
}

void to_json(nlohmann::json& json, const KernelLaunch& kernel) {
  visit_fields(kernel, [&](const char* key, const auto& field) { json[key] = field; });
  if (kernel.ns == 0) json.erase("ns");
}

void from_json(const nlohmann::json& json, KernelLaunch& kernel) {
  visit_fields(kernel, [&](const char* key, auto& field) { field = json.value(key, field); });
}

}  // namespace warpwatch
