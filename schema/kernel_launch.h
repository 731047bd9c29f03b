#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "schema/instructions.h"

namespace warpwatch {

// One kernel of a timed call, as a row's "kernels" lists it. Without a grid it is a copy or a
// memset, as "transfers" lists them, with a name such as "[memset]".
struct KernelLaunch {
  std::string name;
  std::vector<unsigned> grid, block;
  int registers = 0;
  double occupancy = 0;  // Theoretical, from 0 to 1; zero if unknown.
  int launches = 1;
  double ns = 0;  // Of all its launches, by CUPTI; zero if unknown.
  // Negative or empty if unknown.
  int shared_bytes = -1;  // Of a block.
  int local_bytes = -1;   // Of a thread.
  std::string code_hash = {};
  double bytes = -1;  // That all the launches of a transfer move.
  InstructionMix instructions = {};

  [[nodiscard]] bool is_transfer() const { return name.starts_with('['); }
  // Without its time, so that the same launch always reads the same.
  [[nodiscard]] std::string describe() const;
};

// Each with its key in the JSON.
template <class Kernel, class Visit>
void visit_fields(Kernel& kernel, const Visit& visit) {
  visit("name", kernel.name);
  visit("grid", kernel.grid);
  visit("block", kernel.block);
  visit("registers", kernel.registers);
  visit("occupancy", kernel.occupancy);
  visit("launches", kernel.launches);
  visit("ns", kernel.ns);
  visit("shared_bytes", kernel.shared_bytes);
  visit("local_bytes", kernel.local_bytes);
  visit("code_hash", kernel.code_hash);
  visit("bytes", kernel.bytes);
  visit("instructions", kernel.instructions);
}

void to_json(nlohmann::json& json, const InstructionMix& mix);
void from_json(const nlohmann::json& json, InstructionMix& mix);
void to_json(nlohmann::json& json, const KernelLaunch& kernel);
// A missing field keeps its default. One of the wrong type throws nlohmann's exception.
void from_json(const nlohmann::json& json, KernelLaunch& kernel);

}  // namespace warpwatch
