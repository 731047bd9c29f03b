// One job in several places in memory, which are sampled in turn.
#pragma once

#include <functional>
#include <vector>

#include "warpwatch/fixture.h"

namespace warpwatch {

// `job`, and as many more from `another` as make `count`, if its operands are small.
std::vector<Job> place(const Job& job, const std::function<Job()>& another, int count);

// The rule for each of `count` placements, so that their mean meets `whole`.
SamplingRule share_of(SamplingRule whole, size_t count);

Estimate mean_over(const std::vector<Estimate>& placements);

}  // namespace warpwatch
