#pragma once

#include <string>
#include <vector>

#include "command/model/results.h"

namespace warpwatch {

// What a run shows, in plain sentences. One whose benchmarks are missing is left out.
std::vector<std::string> findings_of(const Run& run);
// Each "Family/variant" that the findings look for in vain. The whole suite lacks none.
std::vector<std::string> variants_missed_by_findings(const Run& run);
// The benchmark that times the best of the library's plans for the same call; empty if none does.
std::string autotuned_name(const std::string& name);

}  // namespace warpwatch
