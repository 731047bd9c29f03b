#pragma once

#include <array>

#include "command/compare/reasons.h"
#include "command/model/results.h"

namespace warpwatch {

// The chance that an interval misses. It is also the chance that an unchanged suite has any
// benchmark called slower or faster, unless its noise had to be assumed.
constexpr double kErrorRate = 0.01;

constexpr std::array<const char*, 8> kVerdictNames{"failed",  "slower", "unsure", "removed",
                                                   "skipped", "added",  "faster", "same"};

inline const char* name_of(Verdict verdict) {
  return kVerdictNames.at(static_cast<size_t>(verdict));
}

// What a benchmark's row shows. Numbers that do not exist are NaN.
struct Change {
  std::vector<double> base_values, changed_values;  // One for each process.
  double base = NAN, changed = NAN;
  double ratio = NAN, low = NAN, high = NAN;  // New over base, whichever way is better.
  double could_miss = NAN;  // The largest worsening, as a factor, that is not ruled out.
  double worsening = NAN;   // Of the quantity that was tested, beyond any excuse, as a logarithm.
  double margin = NAN;      // Half the width of its interval.

  [[nodiscard]] bool has_both_sides() const {
    return !base_values.empty() && !changed_values.empty();
  }
};

struct Decision {
  Verdict verdict = Verdict::kUnsure;
  bool fails = false;
  bool open = false;             // It may hide a regression, so there is no PASS.
  bool looks_unchanged = false;  // Unsure, but no further from no change than its noise explains.
  Reasons reasons;
};

// The kernel that got slower by most, whose counters may say more than its code does.
struct Suspect {
  KernelLaunch before, after;
  int launches = 1;         // Of its name, on the side that has more.
  std::string lead, words;  // Of the cause: what names it, and all that is said of it.
};

struct Explanation {
  std::vector<std::string> labels;                // Of either side.
  std::string listed_in_base, listed_in_changed;  // In a gate, as each side's program knows it.
  std::vector<KernelLaunch> launches;  // Kernels and transfers, of the new side if it has any.
  std::vector<std::string> kernels_gone, kernels_new;
  bool other_kernel = false;  // One of those is not just launched or compiled differently.
  // Of a trace's row: what tells it from the others, and is the same for rows that fold into one.
  std::string short_name;
  std::string cause;  // A sentence with quotes in it.
  std::shared_ptr<const Suspect> suspect;
  double autotuned = NAN;  // The time of the new side's best plan, where that had a say.
};

// The first two parts come from judge(), and the last from explain/.
struct Judged : Change, Decision, Explanation {
  std::string name, family;
  Role role = Role::kBenchmark;
  double threshold = 0;
  size_t index = 0;  // Among the aligned benchmarks.

  [[nodiscard]] bool is_unremarkable() const;
  // In nanoseconds. A row that one side lacks took no time there.
  [[nodiscard]] double time_added() const {
    return (changed_values.empty() ? 0 : changed) - (base_values.empty() ? 0 : base);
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

// Of one total of wall time. Its entries add up to the change, unless there are none.
struct WallChange {
  std::string benchmark, headline;
  double base_ns = 0;
  std::vector<AccountEntry> entries;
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
  double threshold = 0;            // Where no rule sets another.
  std::vector<Judged> benchmarks;  // Worst first.
  Reasons reasons;                 // About the whole.
  // From explain/.
  std::string load;                       // Empty if the results do not say.
  Context base_setting, changed_setting;  // The date, the card and the versions.
  std::vector<EnvironmentChange> environment;
  std::vector<std::string> warnings;
  std::vector<FamilyMean> families;
  std::vector<std::string> account;  // Of a trace: its total, and where that changed.
  std::vector<AccountEntry> account_entries;
  std::vector<WallChange> wall;  // Worst first.
  // From the gate.
  std::string results_folder, reproduce;

  [[nodiscard]] bool fails() const { return std::ranges::any_of(benchmarks, &Judged::fails); }
  [[nodiscard]] Conclusion conclusion() const;
  [[nodiscard]] size_t count(Verdict verdict) const;
  [[nodiscard]] size_t count(const Code& code) const;
  // As "FAIL: 1 slower, 59 same".
  [[nodiscard]] std::string summary() const;
};

}  // namespace warpwatch
