#pragma once

#include <string>
#include <vector>

#include "command/model/results.h"

namespace warpwatch {

// What a run shows, in plain sentences. One whose benchmarks are missing is left out.
std::vector<std::string> findings_of(const Run& run);

}  // namespace warpwatch
