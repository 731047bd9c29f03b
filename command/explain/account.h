#pragma once

#include "command/compare/comparison.h"

namespace warpwatch {

// In nanoseconds. A row that one side lacks took no time there.
double time_added(const Judged& row);

// Fills in the account, if it is a comparison of traces' times.
void account_for_total(Comparison& comparison);

}  // namespace warpwatch
