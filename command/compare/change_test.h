#pragma once

#include <string>
#include <vector>

#include "command/compare/judge.h"
#include "command/compare/machines.h"
#include "command/statistics/statistics.h"

namespace warpwatch {

// Benchmarks of one kind teach each other about noise.
enum class Kind { kHost, kShort, kKernels, kOther };

// Whether one quantity of one benchmark has changed.
struct ChangeTest {
  Difference difference;
  double limit = 0;  // The log ratio beyond which a change counts.
  Kind kind = Kind::kOther;
  Range excused;  // What the machine may have caused.
  bool lone_cpu_time = false;

  // The answer. All but the verdict are logarithms.
  Verdict verdict = Verdict::kUnsure;
  double worsening = 0;  // Beyond what is excused.
  double half_width = 0;
  double could_miss = 0;
  bool looks_unchanged = false;
  bool beyond_noise = false;  // Even among all the suite's tests, and whatever the limit.

  [[nodiscard]] bool is_within(double bound) const {
    return std::abs(worsening) + half_width <= bound;
  }
  // What would decide an unsure one that has so many processes a side.
  [[nodiscard]] std::string advice(size_t processes) const;
};

// Answers them together, as they share the error rate and what is known of noise.
void run_tests(const std::vector<ChangeTest*>& tests, const NoiseShape& shape,
               const JudgeOptions& options);

}  // namespace warpwatch
