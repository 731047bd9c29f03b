#pragma once

#include <vector>

#include "command/statistics/statistics.h"

namespace warpwatch {

// How far an estimate can lie from the truth.
class Uncertainty {
 public:
  // From the benchmark's own processes alone: Student's t.
  explicit Uncertainty(const Difference& difference) : difference_(difference) {}

  // The chance of an error larger than this, in either direction.
  [[nodiscard]] double chance_beyond(double error) const;
  // Of the interval that misses with the chance `alpha`.
  [[nodiscard]] double half_width(double alpha) const;

 private:
  friend class NoisePrior;

  struct Normal {
    double share, standard_error;
  };

  Difference difference_;
  double share_of_t_ = 1;
  std::vector<Normal> normals_;
};

// Five processes show a benchmark's noise only roughly, and Student's t pays for that with long
// tails. A suite's many benchmarks show which deviations occur at all. This is their distribution,
// learned without assuming its shape (empirical Bayes), and mixed with one that says nothing, for a
// benchmark unlike the others. It uses no estimate of a change, so a regression cannot alter it.
class NoisePrior {
 public:
  explicit NoisePrior(const std::vector<const Difference*>& differences);

  [[nodiscard]] Uncertainty uncertainty_of(const Difference& difference) const;

 private:
  std::vector<double> shares_;  // Of each deviation on a fixed grid.
  double share_unlike_ = 1;
};

// The level for each of several tests at which their chances of a false alarm add up to `alpha`. A
// test cannot use more than its `most`, the chance that noise takes it past its threshold at all.
double level_for_each(std::vector<double> most, double alpha);

}  // namespace warpwatch
