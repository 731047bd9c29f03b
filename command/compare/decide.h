// The third stage of a verdict, and the only code that sets a verdict, `fails` or `open`. It also
// defines Comparison::conclusion().
#pragma once

#include "command/compare/estimate.h"

namespace warpwatch {

Decision decide(const Evidence& evidence, const Estimated& estimate, const Metric& metric);

}  // namespace warpwatch
