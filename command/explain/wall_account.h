#pragma once

#include "command/compare/comparison.h"
#include "command/model/series.h"

namespace warpwatch {

// For each total of wall time, what its change is made of. It names the rows of device time that
// account_for_total() has found.
void account_for_wall(const std::vector<Aligned>& benchmarks, Comparison& comparison);

}  // namespace warpwatch
