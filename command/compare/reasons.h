// Why a verdict is what it is, as data. explain/ has the sentences, and decide.cpp alone acts on
// them. The names are in the JSON, and never change.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace warpwatch {

// In the order in which they are shown.
enum class Verdict { kFailed, kSlower, kUnsure, kRemoved, kSkipped, kAdded, kFaster, kSame };

enum class Effect {
  kInforms,
  kFails,
  kHides,    // It prevents a PASS, unless its size is within the threshold.
  kWeakens,  // It prevents a PASS, unless what is left shows the benchmark to be no worse.
  kPardons,  // Whatever else is found only warns.
};

struct Code {
  const char* name;
  Effect effect = Effect::kInforms;
  std::optional<Verdict> verdict;  // Stands in place of any estimate but a slowdown.
};

struct Reason {
  const Code* code;
  std::string detail;  // A message, a name or a label.
  double size = NAN;   // As a ratio of new to base. NaN if nothing bounds it.
  double first = NAN, second = NAN;
};

struct Reasons : std::vector<Reason> {
  void add(const Code& code, std::string detail = "") { push_back({&code, std::move(detail)}); }
  void add(const Code& code, double size, double first = NAN, double second = NAN) {
    push_back({&code, "", size, first, second});
  }
  [[nodiscard]] const Reason* find(const Code& code) const {
    const auto found = std::ranges::find(*this, &code, &Reason::code);
    return found == end() ? nullptr : &*found;
  }
  [[nodiscard]] bool has(const Code& code) const { return find(code) != nullptr; }
};

namespace why {

using enum Effect;

// What ran.
inline constexpr Code kError{"error", kFails, Verdict::kFailed};
inline constexpr Code kKnownError{"known_error", kInforms, Verdict::kFailed};
inline constexpr Code kSkipped{"skipped", kInforms, Verdict::kSkipped};
inline constexpr Code kStillSkipped{"still_skipped", kInforms, Verdict::kSkipped};
inline constexpr Code kNewlySkipped{"newly_skipped", kFails, Verdict::kSkipped};
inline constexpr Code kRemoved{"removed", kInforms, Verdict::kRemoved};
inline constexpr Code kNotReached{"not_reached", kFails, Verdict::kRemoved};
inline constexpr Code kAdded{"added", kInforms, Verdict::kAdded};
inline constexpr Code kBaseError{"base_error"};
inline constexpr Code kBaseUntried{"base_untried", kHides};
inline constexpr Code kNoValue{"no_value", kHides, Verdict::kUnsure};

// What was lost, left out or excused.
inline constexpr Code kProcessesLost{"processes_lost", kWeakens};
inline constexpr Code kMostProcessesLost{"most_processes_lost", kHides};
inline constexpr Code kOtherClock{"other_clock", kHides};
inline constexpr Code kBelowResolution{"below_resolution", kHides};
inline constexpr Code kNoRatio{"no_ratio", kHides};
inline constexpr Code kDependsOnOrder{"depends_on_order"};
inline constexpr Code kBaseOutliers{"base_outliers"};
inline constexpr Code kCutShort{"cut_short", kHides};
inline constexpr Code kDamagedFile{"damaged_file", kHides};
inline constexpr Code kOtherCard{"other_card"};
inline constexpr Code kProbeMoved{"probe_moved"};
inline constexpr Code kProbeExcuses{"probe_excuses"};
inline constexpr Code kCardExcuses{"card_excuses", kHides};
inline constexpr Code kUnknownDirection{"unknown_direction", kHides};

// Traces.
inline constexpr Code kTraceNotWhole{"trace_not_whole", kHides};
inline constexpr Code kOtherRegion{"other_region", kHides};
inline constexpr Code kOtherWork{"other_work", kHides};
inline constexpr Code kOtherNeighbours{"other_neighbours", kHides};
inline constexpr Code kOtherSmClock{"other_sm_clock", kHides};
inline constexpr Code kOtherCalls{"other_calls"};
inline constexpr Code kGroupSlower{"group_slower", kFails};
inline constexpr Code kGroupOpen{"group_open", kHides};
inline constexpr Code kCallsMoved{"calls_moved", kPardons};
inline constexpr Code kTotalFaster{"total_faster", kPardons};
inline constexpr Code kWallFaster{"wall_faster", kPardons};
inline constexpr Code kNoWallTime{"no_wall_time"};
inline constexpr Code kOtherSteps{"other_steps"};
inline constexpr Code kCountRose{"count_rose"};
inline constexpr Code kStartUp{"start_up", kPardons};

// The cards of a fleet.
inline constexpr Code kMissing{"missing", kFails, Verdict::kRemoved};
inline constexpr Code kNotCompared{"not_compared", kHides, Verdict::kUnsure};
inline constexpr Code kNotUpgraded{"not_upgraded", kHides, Verdict::kUnsure};
inline constexpr Code kOnlyCard{"only_card", kInforms, Verdict::kUnsure};
inline constexpr Code kLacksSome{"lacks_some", kInforms, Verdict::kUnsure};
inline constexpr Code kOtherVersion{"other_version"};
inline constexpr Code kPowerOrHeat{"power_or_heat"};
inline constexpr Code kBehindOthers{"behind_others"};

// The estimate, and the decision.
inline constexpr Code kAssumedNoise{"assumed_noise"};
inline constexpr Code kKernelTime{"kernel_time"};
inline constexpr Code kGaps{"gaps"};
inline constexpr Code kSteadyTime{"steady_time"};
inline constexpr Code kMeanTime{"mean_time"};
inline constexpr Code kCapped{"capped"};
inline constexpr Code kAlwaysWorse{"always_worse", kWeakens};
inline constexpr Code kOutliers{"outliers"};
inline constexpr Code kSlower{"slower", kFails};
inline constexpr Code kNeedsProcesses{"needs_processes"};
inline constexpr Code kTooNoisy{"too_noisy"};
inline constexpr Code kLargeUndecided{"large_undecided", kHides};
inline constexpr Code kPolicyFails{"policy_fails", kFails};
inline constexpr Code kPolicyWarns{"policy_warns", kPardons};
inline constexpr Code kBudgetSpent{"budget_spent"};
inline constexpr Code kRoundsSpent{"rounds_spent"};
inline constexpr Code kBaseStopped{"base_stopped"};

// What explain/ adds.
inline constexpr Code kLabel{"label"};
inline constexpr Code kOutputChanged{"output_changed"};
inline constexpr Code kLessAccurate{"less_accurate"};
inline constexpr Code kClockMoved{"clock_moved"};
inline constexpr Code kHostMoved{"host_moved"};

}  // namespace why
}  // namespace warpwatch
