// The first stage of a verdict: did both sides measure the same work, whole, on a like machine?
#pragma once

#include "command/compare/machines.h"
#include "command/compare/policy.h"

namespace warpwatch {

// A few processes can agree by luck, or because a timer counts in steps.
constexpr double kLeastDeviation = 0.0025;

// What holds for every benchmark of two runs.
struct Conditions {
  Metric metric;
  bool in_turn = false;  // The sides ran in the rounds of one gate.
  bool paired = false;   // Processes of one round are a pair.
  bool gated = false;    // A gate ran the new side.
  double wariness = 0;   // As in JudgeOptions.
  // Processes that were cut short, or that crashed outside all benchmarks.
  size_t lost_in_base = 0, lost_in_changed = 0;
  bool base_cut_short = false, changed_cut_short = false;
  MachineChange machine;
  Reasons reasons;
};

// Throws InputError if the runs cannot be compared.
Conditions conditions_of(const Run& base, const Run& changed,
                         const std::vector<Aligned>& benchmarks, const Metric& metric);

// One benchmark's values that can be set against each other, and what became of the rest.
struct Evidence {
  Series base, changed;
  bool in_turn = false;
  double wariness = 0;
  bool comparable = false;  // Otherwise there is no estimate.
  bool paired = false;      // The series are then in step.
  Range excused;
  Limits limits;
  Reasons reasons;

  // Pairs that did not run in turn are different cards.
  [[nodiscard]] bool pairs_are_cards() const { return paired && !in_turn; }
};

Evidence validate(const Series& base, const Series& changed, const Limits& limits,
                  const Conditions& conditions);

}  // namespace warpwatch
