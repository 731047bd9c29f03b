#pragma once

#include "command/compare/policy.h"
#include "command/explain/cause.h"
#include "command/model/pattern.h"

namespace warpwatch {

struct JudgeOptions {
  Policy policy;
  Metric metric;
  Pattern filter;
  // How many times the data is judged as it grows. The error rate is divided among those checks.
  int looks = 1;
  // Any failure of the new side fails, and so does a benchmark that it newly skips. A large
  // estimate that is undecided is no PASS.
  bool gating = false;
  // Processes of one round are a pair, although the sides did not run in turn.
  bool paired = false;
  std::function<std::optional<AccessWidths>(const Run&, const std::string& code_hash)> disassemble;
};

// Throws InputError if there is nothing to compare.
Comparison judge(const Run& base, const Run& changed, const JudgeOptions& options);

}  // namespace warpwatch
