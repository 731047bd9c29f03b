// Fits the costs so that they rank the quickest plans first.
#pragma once

#include "tuning/timings_file.h"

namespace warpwatch::tuning {

using Shapes = std::vector<const TimedShape*>;

// Each cost stays near its value in `start` unless the timings say otherwise.
Costs fit_costs(const Shapes& shapes, const Costs& start);

// How much longer the chosen plan takes than the quickest: 0.03 for 3%. If the choice was not
// timed, the cheapest that was stands in.
double regret(const TimedShape& timed, const Costs& costs);

// The places of the costs that could be far smaller or larger, and rank no worse.
std::vector<size_t> idle_costs(const Shapes& shapes, const Costs& costs);

}  // namespace warpwatch::tuning
