#pragma once

#include <map>

#include "tuning/plans.h"

namespace warpwatch::tuning {

// In seconds, by the plans' places.
using Times = std::map<size_t, double>;

// One sample of each plan, and then more of those that may be the best, and of the choice. Of the
// plans that cost over `within` times the least, it takes only a few.
Times race(const Plans& plans, const Costs& costs, double within,
           const std::function<double(size_t)>& sample);

// On the device clock, with L2 flushed. Throws OutOfMemory.
Times time_plans(const Plans& plans, const Costs& costs, double within, Gpu& gpu);

}  // namespace warpwatch::tuning
