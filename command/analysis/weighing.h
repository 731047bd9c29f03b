#pragma once

#include <deque>

#include "command/analysis/evidence.h"
#include "command/analysis/judge.h"
#include "command/analysis/noise_prior.h"

namespace warpwatch {

// Gives a verdict to each benchmark that has values on both sides. They are decided together, as
// they share the error rate and what is known of noise.
class Weighing {
 public:
  explicit Weighing(const JudgeOptions& options) : options_(options) {}

  // `judged` has to stay where it is until decide().
  void add(Judged& judged, Evidence evidence, const Limits& limits);
  void decide();

 private:
  struct Entry {
    Judged* judged;
    Evidence evidence;
    Limits limits;
    Difference difference;
    double limit = 0;  // The log ratio beyond which a change counts.
  };

  void judge_without_ratio(Judged& judged) const;
  void estimate(Entry& entry, double alpha_for_rounds) const;
  void decide(const Entry& entry, const Uncertainty& uncertainty, double shared_alpha) const;
  void assess_doubt(const Entry& entry, size_t outliers_by_chance) const;

  const JudgeOptions& options_;
  std::deque<Entry> entries_;
};

}  // namespace warpwatch
