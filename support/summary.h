#pragma once

#include <vector>

#include "support/median.h"

namespace warpwatch {

// NaN for no values.
double arithmetic_mean(const std::vector<double>& values);

// From the median absolute deviation, scaled to match the standard deviation of normal data.
double robust_deviation(const std::vector<double>& values);

// Of the logarithms of positive values, in which a ratio is a difference.
struct LogSummary {
  double count = 0;
  double mean = 0;
  double squares = 0;  // Of the deviations from the mean.
};

LogSummary summarise_logs(const std::vector<double>& values);
// A single value stays as it was written.
double geometric_mean(const std::vector<double>& values);

}  // namespace warpwatch
