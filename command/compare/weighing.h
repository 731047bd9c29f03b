#pragma once

#include <deque>
#include <memory>

#include "command/compare/change_test.h"
#include "command/compare/evidence.h"

namespace warpwatch {

// Gives a verdict to each benchmark that has values on both sides.
class Weighing {
 public:
  explicit Weighing(const JudgeOptions& options) : options_(options) {}

  // `judged` and `machine` have to stay where they are until decide().
  void add(Judged& judged, Evidence evidence, const Limits& limits, const MachineChange& machine);
  void decide();

 private:
  struct Entry {
    Judged* judged;
    Evidence evidence;
    Limits limits;
    const MachineChange* machine;
    double limit = 0;  // The log ratio beyond which a change counts.
    ChangeTest test;
    std::unique_ptr<ChangeTest> of_kernels;  // For a short call whose kernels CUPTI has timed.
  };

  void judge_without_ratio(Judged& judged) const;
  void estimate(Entry& entry, double alpha_for_rounds) const;
  void conclude(const Entry& entry) const;
  void assess_doubt(const Entry& entry, size_t outliers_by_chance) const;

  const JudgeOptions& options_;
  std::deque<Entry> entries_;
};

}  // namespace warpwatch
