#pragma once

#include <array>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "command/model/results.h"

namespace warpwatch {

// The chance that an interval misses. It is also the chance that an unchanged suite has any
// benchmark called slower or faster, unless its noise had to be assumed.
constexpr double kErrorRate = 0.01;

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
  bool open = false;             // It may hide a regression, so there is no PASS.
  bool weak = false;             // The noise was assumed.
  bool looks_unchanged = false;  // Unsure, but no further from no change than its noise explains.
  bool newly_skipped = false;
  bool skipped_before = false;  // The base skipped it too.
  bool output_changed = false;
  bool less_accurate = false;
  // Numbers that do not exist are NaN. The ratio is new over base, whichever way is better.
  double base = NAN;
  double changed = NAN;
  double ratio = NAN;
  double low = NAN;
  double high = NAN;
  double kernel_ratio = NAN;                 // Of the kernels' own durations, where they had a say.
  double base_calls = 0, changed_calls = 0;  // Of a trace's row.
  double threshold = 0;
  double could_miss =
      NAN;  // The largest worsening, as a factor, that its verdict does not rule out.
  // For the gate: by how much it may have become worse, as a logarithm; and whether that shows only
  // in rounds of the whole suite.
  double suspicion = NAN;
  bool depends_on_order = false;
  std::string listed_in_base, listed_in_changed;    // As each side's program knows it.
  std::vector<double> base_values, changed_values;  // One for each process.
  std::string note;
  std::vector<std::string> labels;     // Of either side.
  std::vector<KernelLaunch> launches;  // Kernels and transfers, of the new side if it has any.
  std::vector<std::string> kernels_gone, kernels_new;
  bool other_kernel = false;  // One of those is not just launched or compiled differently.
  std::string cause;          // A sentence with quotes in it.
  double autotuned = NAN;     // The time of the new side's best plan, where that had a say.

  [[nodiscard]] bool has_both_sides() const {
    return !base_values.empty() && !changed_values.empty();
  }
  [[nodiscard]] bool is_unremarkable() const {
    return (verdict == Verdict::kSame || looks_unchanged ||
            (verdict == Verdict::kSkipped && skipped_before)) &&
           !fails && !open && !output_changed && !less_accurate && kernels_gone.empty() &&
           kernels_new.empty();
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

// Of a trace: what moved its total most, and then all the rest.
struct AccountEntry {
  double nanoseconds;
  std::string text;
  std::string benchmark;  // The row that it is about, if it is about one.
  std::string replaced;   // The row in whose place that came, if any.
};

// Each is its exit status.
enum class Conclusion { kPass, kFail, kInconclusive };

inline const char* name_of(Conclusion conclusion) {
  return std::array{"PASS", "FAIL", "INCONCLUSIVE"}.at(static_cast<size_t>(conclusion));
}

// What every format renders.
struct Comparison {
  std::string base_label, changed_label;
  Metric metric;
  std::string load;      // Empty if the results do not say.
  double threshold = 0;  // Where no rule sets another.
  // The date, the card and the versions, as far as the results say.
  std::map<std::string, std::string> base_setting, changed_setting;
  std::vector<EnvironmentChange> environment;
  std::vector<std::string> warnings;
  std::vector<Judged> benchmarks;  // Worst first.
  std::vector<FamilyMean> families;
  std::vector<std::string> account;  // Of a trace: its total, and where that changed.
  std::vector<AccountEntry> account_entries;
  std::vector<std::string> machine;  // How its own speed differs between the sides.
  std::vector<std::string> doubts;   // Why there is no PASS, apart from open benchmarks.
  // Only from the gate.
  std::string ending;  // Set if it stopped with something undecided.
  std::string results_folder;
  std::string reproduce;

  [[nodiscard]] bool fails() const;
  [[nodiscard]] Conclusion conclusion() const;
  [[nodiscard]] size_t count(Verdict verdict) const;
  // As "FAIL: 1 slower, 59 same".
  [[nodiscard]] std::string summary() const;
  // How many processes the verdicts rest on, and what that is worth.
  [[nodiscard]] std::string evidence() const;
  // What keeps it from passing, how large a slowdown it could have missed, and what was not
  // compared.
  [[nodiscard]] std::vector<std::string> caveats() const;
  // The benchmark with the largest could_miss; null if none has one.
  [[nodiscard]] const Judged* blindest() const;
};

// "+5.0%", or "12.5x" for a large one.
std::string format_change(double ratio);

}  // namespace warpwatch
