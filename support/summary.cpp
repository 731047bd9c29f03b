#include "support/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpwatch {

double arithmetic_mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double robust_deviation(const std::vector<double>& values) {
  const double centre = median(values);
  std::vector<double> distances = values;
  for (double& value : distances) value = std::abs(value - centre);
  return 1.4826 * median(std::move(distances));
}

LogSummary summarise_logs(const std::vector<double>& values) {
  LogSummary summary;
  for (const double value : values) {
    const double distance = std::log(value) - summary.mean;
    summary.mean += distance / ++summary.count;
    summary.squares += distance * distance * (summary.count - 1) / summary.count;
  }
  return summary;
}

double geometric_mean(const std::vector<double>& values) {
  return values.size() == 1 ? values[0] : std::exp(summarise_logs(values).mean);
}

}  // namespace warpwatch
