// Student's t test on logarithms, with moderated variances, for many tests at once.
#pragma once

#include "support/summary.h"

namespace warpwatch {

// Infinite degrees of freedom mean that it is known.
struct Variance {
  double value = 0;
  double degrees_of_freedom = 0;
};

// Of two sides' mean logarithms.
struct Difference {
  double estimate = 0;
  Variance variance;  // Of one value.
  double weight = 0;  // The estimate's variance over that of one value.
  double drift = 0;   // A further deviation of the estimate, which no count of values shrinks.

  [[nodiscard]] double standard_error() const;
  // The chance of an error larger than `size`, in either direction.
  [[nodiscard]] double p_value(double size) const;
  // Half the width of the interval that misses with the chance `alpha`.
  [[nodiscard]] double margin(double alpha) const;
};

// How many deviations a normal value is from its mean, in either direction, with the chance
// `alpha`.
double normal_deviations(double alpha);

Difference pooled_difference(const LogSummary& base, const LogSummary& changed);
Difference paired_difference(const LogSummary& ratios);

// Of the mean of one of these groups, as the values within them show it.
Variance variance_of_means(const std::vector<LogSummary>& groups);

struct Slope {
  double value = 0;
  double deviation = 0;
};

// The values of one side, or its ratios to the other, each beside a covariate.
struct Scatter {
  const std::vector<double>& values;
  const std::vector<double>& covariates;
};

// Of the logarithms within each group, by least squares. What they leave open, `prior` decides.
Slope fit_slope(const std::vector<Scatter>& groups, const Slope& prior);

// The prior of Smyth's moderated t test (limma), by the method of moments.
Variance fit_prior(const std::vector<Variance>& observed);
// Never less than its own, as a test may be unlike the others.
Variance moderated(const Variance& own, const Variance& prior);

struct Claim {
  double most = 1;   // The chance that noise takes a test past its threshold at all.
  double share = 1;  // Of the level, that it is tested at.
};

// Bonferroni's level for each test, with Tarone's saving: none uses more of `alpha` than its
// `most`.
double level_for_each(std::vector<Claim> tests, double alpha);

}  // namespace warpwatch
