#pragma once

#include <vector>

#include "schema/roster.h"
#include "support/json.h"

namespace warpwatch {

// Results from what the processes of one traced run have left: for each member of the roster its
// file, or null. `context` is added to theirs. `range` is the NVTX range that was asked for, if
// any. Throws InputError if nothing was traced.
Json trace_results(const Roster& roster, const std::vector<Json>& files, Json context,
                   const std::string& range, bool ended_well);

}  // namespace warpwatch
