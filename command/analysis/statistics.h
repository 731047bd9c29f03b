#pragma once

#include <map>
#include <vector>

namespace warpwatch {

// NaN for no values.
double median(std::vector<double> values);
// From the median absolute deviation, scaled to match the standard deviation of normal data.
double robust_deviation(const std::vector<double>& values);

// Of the logarithms of positive values, in which a ratio is a difference.
struct LogSummary {
  double count = 0;
  double mean = 0;
  double squares = 0;  // Of the deviations from the mean.
};

LogSummary summarise_logs(const std::vector<double>& values);

// What is known of a benchmark's noise besides its processes' values, as relative deviations.
struct NoiseHints {
  double assumed = 0;  // Between processes, where there are too few to show it.
  double least = 0;    // Processes cannot agree better than each knows its own median.
  double drift = 0;    // Between two sides that ran one after the other. No count shrinks it.
};

struct Difference {
  double estimate = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;
  bool assumed = false;  // Too few processes to show the noise, so it was assumed.
};

// Student's t for equal counts or a single value, and Welch's otherwise.
Difference difference(const LogSummary& base, const LogSummary& changed, const NoiseHints& hints);

// Whether any split of the two sides' values into these counts could have means `least` apart.
// It ignores which value is whose, so it says nothing about the test's outcome under no change.
bool could_differ_by(const LogSummary& base, const LogSummary& changed, double least);

// Half-widths of two-sided intervals that miss with probability `alpha`.
class Intervals {
 public:
  explicit Intervals(double alpha) : alpha_(alpha) {}
  double half_width(const Difference& difference);

 private:
  double alpha_;
  std::map<double, double> critical_values_;
};

}  // namespace warpwatch
