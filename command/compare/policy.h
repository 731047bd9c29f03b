#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/pattern.h"

namespace warpwatch {

constexpr const char* kStartUpName = "start_up";

struct Limits {
  double threshold = 0.05;
  double floor_ns = 0;  // A smaller change of time is no change.
  bool warn_only = false;
  // There is no PASS while an estimate of this much is undecided.
  double inconclusive_from = 0.25;
  bool fail_on_unsure = false;
  bool fail_on_removed = false;
  std::vector<std::string> fail_on_rise;  // Figures of a trace.

  [[nodiscard]] bool fails_on_rise_of(std::string_view name) const;
};

struct PolicyRule {
  Pattern pattern;
  std::optional<double> threshold;
  std::optional<double> floor_ns;
  std::optional<bool> warn_only;
  std::optional<double> inconclusive_from;
  bool optional = false;  // It is no mistake if it matches nothing.
};

// What counts as a change, and which verdicts fail.
struct Policy {
  Limits limits;
  std::vector<PolicyRule> rules;  // Later ones override earlier ones.

  [[nodiscard]] Limits limits_for(const std::string& name) const;
};

// Throws InputError, naming `source` and the line.
Policy parse_policy(const std::string& text, const std::string& source);

}  // namespace warpwatch
