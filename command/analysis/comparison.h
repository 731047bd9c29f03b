#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "command/model/results.h"

namespace warpwatch {

// In the order in which they are shown.
enum class Verdict { kFailed, kSlower, kUnsure, kRemoved, kSkipped, kAdded, kFaster, kSame };

constexpr std::array<const char*, 8> kVerdictNames{"failed",  "slower", "unsure", "removed",
                                                   "skipped", "added",  "faster", "same"};

inline const char* name_of(Verdict verdict) {
  return kVerdictNames.at(static_cast<size_t>(verdict));
}

struct Judged {
  std::string name;
  std::string family;
  Verdict verdict = Verdict::kSame;
  bool fails = false;
  bool weak = false;  // The noise was assumed.
  // Numbers that do not exist are NaN. The ratio is new over base, whichever way is better.
  double base = NAN;
  double changed = NAN;
  double ratio = NAN;
  double low = NAN;
  double high = NAN;
  double threshold = 0;
  std::vector<double> base_values, changed_values;  // One for each process.
  std::string note;
  std::vector<std::string> kernels_gone, kernels_new;

  [[nodiscard]] bool has_both_sides() const {
    return !base_values.empty() && !changed_values.empty();
  }
  [[nodiscard]] bool is_unremarkable() const {
    return verdict == Verdict::kSame && kernels_gone.empty() && kernels_new.empty();
  }
};

struct EnvironmentChange {
  std::string key, base, changed;
};

struct FamilyMean {
  std::string family;
  double ratio;
  size_t benchmarks;
};

// What every format renders.
struct Comparison {
  std::string base_label, changed_label;
  Metric metric;
  std::vector<EnvironmentChange> environment;
  std::vector<std::string> warnings;
  std::vector<Judged> benchmarks;  // Worst first.
  std::vector<FamilyMean> families;
  // Only from the gate.
  std::string results_folder;
  std::string reproduce;

  [[nodiscard]] bool fails() const;
  [[nodiscard]] size_t count(Verdict verdict) const;
  // As "FAIL: 1 slower, 59 same".
  [[nodiscard]] std::string summary() const;
  // How many processes the verdicts rest on, and what that is worth.
  [[nodiscard]] std::string evidence() const;
};

}  // namespace warpwatch
