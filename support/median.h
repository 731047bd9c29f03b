#pragma once

#include <vector>

namespace warpwatch {

// NaN for no values.
double median(std::vector<double> values);

// Between the two nearest values, of which there must be one.
double quantile(const std::vector<double>& sorted, double fraction);

}  // namespace warpwatch
