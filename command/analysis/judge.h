#pragma once

#include "command/analysis/comparison.h"
#include "command/analysis/policy.h"
#include "support/pattern.h"

namespace warpwatch {

struct JudgeOptions {
  Policy policy;
  Metric metric;
  Pattern filter;
  // How many times the data is judged as it grows. The looks share the error rate.
  int looks = 1;
  // Any failure of the new side fails, and so does a benchmark that it newly skips.
  bool gating = false;
  // The sides ran in turn, so drift hit both alike.
  bool interleaved = false;
};

// Throws InputError if there is nothing to compare.
Comparison judge(const Run& base, const Run& changed, const JudgeOptions& options);

}  // namespace warpwatch
