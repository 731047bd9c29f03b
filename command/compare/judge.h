#pragma once

#include "command/compare/comparison.h"
#include "command/compare/policy.h"
#include "command/model/series.h"

namespace warpwatch {

struct JudgeOptions {
  Policy policy;
  Metric metric;
  Pattern filter;
  bool device_only = false;  // A trace's wall time is left out.
  // How many times the data is judged as it grows. The error rate is divided among those checks.
  int looks = 1;
  // Processes of one round are a pair, although the sides did not run in turn.
  bool paired = false;
  // Where sides cannot be rerun, an alarm has to exceed so many times what few processes differ by
  // when they land on different levels.
  double wariness = 0;
  // For a kernel whose results lack them.
  std::function<InstructionMix(const Run&, const std::string& code_hash)> instructions_of;
};

// Validity, estimate and decision for each of the runs' aligned benchmarks. Throws InputError if
// there is nothing to compare.
Comparison judge(const Run& base, const Run& changed, const std::vector<Aligned>& benchmarks,
                 const JudgeOptions& options);

}  // namespace warpwatch
