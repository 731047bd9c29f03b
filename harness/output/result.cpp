#include "harness/output/result.h"

#include <nlohmann/json.hpp>

namespace warpwatch {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelLaunch, name, grid, block, registers, occupancy, launches)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, outcome, message, seconds, host_seconds, clock, stop,
                                   flags, counters, kernels, lost_device)

Json kernels_json(const std::vector<KernelLaunch>& kernels) { return nlohmann::json(kernels); }

std::string serialise(const Result& result) {
  return nlohmann::json(result).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Result deserialise(const std::string& line) { return nlohmann::json::parse(line).get<Result>(); }

}  // namespace warpwatch
