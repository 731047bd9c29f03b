#pragma once

#include "command/compare/comparison.h"
#include "command/model/series.h"

namespace warpwatch {

// Fills in the account, if it is a comparison of traces' times.
void account_for_total(const std::vector<Aligned>& benchmarks, Comparison& comparison);

}  // namespace warpwatch
