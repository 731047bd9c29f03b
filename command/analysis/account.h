#pragma once

#include "command/analysis/comparison.h"

namespace warpwatch {

// In nanoseconds. A row that one side lacks took no time there.
double time_added(const Judged& row);

// For a comparison of traces' times, the total and the rows that moved it most. Otherwise empty.
std::vector<std::string> account_for_total(const Comparison& comparison);

}  // namespace warpwatch
