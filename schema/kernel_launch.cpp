#include "schema/kernel_launch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace warpwatch {

std::string KernelLaunch::describe() const {
  return fmt::format("{} <<<{}, {}>>> {} registers{}{}", name, fmt::join(grid, "x"),
                     fmt::join(block, "x"), registers,
                     occupancy > 0 ? fmt::format(", {:.0f}% occupancy", 100 * occupancy) : "",
                     launches == 1 ? "" : fmt::format(", {} times", launches));
}

void to_json(nlohmann::json& json, const InstructionMix& mix) {
  json = nlohmann::json::object();
  for (size_t i = 0; i < mix.counts.size(); ++i) {
    if (mix.counts.at(i) > 0) json[kInstructionNames.at(i)] = mix.counts.at(i);
  }
}

void from_json(const nlohmann::json& json, InstructionMix& mix) {
  for (size_t i = 0; i < mix.counts.size(); ++i)
    mix.counts.at(i) = json.value(kInstructionNames.at(i), 0);
}

void to_json(nlohmann::json& json, const KernelLaunch& kernel) {
  visit_fields(kernel, [&](const char* key, const auto& field) { json[key] = field; });
  const auto leave_out_if = [&](bool unknown, auto... keys) {
    if (unknown) (json.erase(keys), ...);
  };
  leave_out_if(kernel.ns == 0, "ns");
  leave_out_if(kernel.shared_bytes < 0, "shared_bytes");
  leave_out_if(kernel.local_bytes < 0, "local_bytes");
  leave_out_if(kernel.code_hash.empty(), "code_hash");
  leave_out_if(!kernel.instructions.is_known(), "instructions");
  leave_out_if(kernel.bytes < 0, "bytes");
  leave_out_if(kernel.is_transfer(), "grid", "block", "registers", "occupancy");
}

void from_json(const nlohmann::json& json, KernelLaunch& kernel) {
  visit_fields(kernel, [&](const char* key, auto& field) { field = json.value(key, field); });
}

}  // namespace warpwatch
