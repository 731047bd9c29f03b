#pragma once

#include <vector>

#include "support/json.h"

namespace warpwatch {

// Results from the files that the processes of one traced run have left. `context` is added to
// theirs. `range` is the NVTX range that was asked for, if any. Throws InputError if nothing was
// traced.
Json trace_results(const std::vector<Json>& processes, Json context, const std::string& range,
                   bool ended_well);

}  // namespace warpwatch
