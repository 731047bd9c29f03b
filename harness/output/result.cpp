#include "harness/output/result.h"

#include "support/json.h"

namespace warpwatch {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, outcome, message, seconds, host_seconds, clock, stop,
                                   flags, counters, kernels, lost_device)

std::string serialise(const Result& result) { return dump(nlohmann::json(result)); }

Result deserialise(const std::string& line) { return nlohmann::json::parse(line).get<Result>(); }

}  // namespace warpwatch
