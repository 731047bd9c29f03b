// What can be said of any run, whatever its families.
#pragma once

#include "command/findings/findings.h"
#include "command/model/series.h"

namespace warpwatch {

// One result for each benchmark: its median time, with rates that agree with that time, and the
// noise between its processes if it has several.
std::vector<Measurement> typical_results(const Run& run);

// How many ran, which failed, and which are furthest from the card's limit.
std::vector<RunFinding> leading_findings(const Run& run, const std::vector<Measurement>& results);

}  // namespace warpwatch
