#pragma once

#include <cmath>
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
  // Between two sides that ran one after the other, and no count shrinks it: a fixed part, and a
  // part that is this fraction of the deviation between processes.
  double drift = 0;
  double relative_drift = 0;
};

// Of two sides' mean logarithms.
struct Difference {
  double estimate = 0;
  double deviation = 0;  // Of one process, as these values show it.
  double weight = 0;     // The estimate's variance over that of one process.
  double degrees_of_freedom = 0;
  NoiseHints hints;
  bool in_cycles = false;  // Of the SM clock.

  // Too few processes to show the noise, so it was assumed.
  [[nodiscard]] bool assumed() const { return std::isinf(degrees_of_freedom); }
  // If the true deviation of one process is this.
  [[nodiscard]] double standard_error(double true_deviation) const;
  [[nodiscard]] double standard_error() const { return standard_error(deviation); }
};

// Student's t for equal counts or a single value, and Welch's otherwise.
Difference difference(const LogSummary& base, const LogSummary& changed, const NoiseHints& hints);
// From the ratios of the rounds, whose own speeds so cancel.
Difference paired_difference(const LogSummary& ratios, const NoiseHints& hints);

// Whether a suite's noise is normal. If so, the two sides' variances differ as Fisher's F says;
// outliers and jumps make them differ more. A change of the mean alters nothing here.
class NoiseShape {
 public:
  void add(const LogSummary& base, const LogSummary& changed);

  // Neither holds for too few benchmarks.
  [[nodiscard]] bool is_irregular() const;
  [[nodiscard]] bool is_normal() const;

 private:
  double count_ = 0;
  double excess_ = 0;  // Of Fisher's sum of -log(p) over what it is for normal noise.
};

// The chance that Student's t is further from zero than `t`.
double student_tail(double t, double degrees_of_freedom);

}  // namespace warpwatch
