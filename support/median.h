#pragma once

#include <vector>

namespace warpwatch {

// NaN for no values.
double median(std::vector<double> values);

}  // namespace warpwatch
