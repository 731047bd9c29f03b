// Finds the versions at which benchmarks got slower, by gates between two of them at a time.
#pragma once

#include <map>
#include <optional>

#include "command/compare/comparison.h"

namespace warpwatch {

// What a gate found of one benchmark.
struct Reading {
  std::string name;
  std::vector<std::string> names;  // By which the programs know it. Empty if it cannot run alone.
  Verdict verdict = Verdict::kUnsure;
  double rise = 0, margin = 0;  // The logarithm of its worsening, and half its interval.
  double ratio = 1, low = 1, high = 1;
  double threshold = 0;
  std::string cause;
};

struct Trial {
  // Of the whole suite; of a few rounds; until it is decided; and that with all the causes.
  enum class Kind { kEnds, kQuick, kFull, kFinal };

  size_t base = 0, head = 0;
  Kind kind = Kind::kEnds;
  int attempt = 0;  // Another is measured afresh.
  std::vector<Reading> targets = {};
  double threshold = 0;  // In place of the policy's, except for the ends.
};

struct TrialResult {
  Conclusion conclusion = Conclusion::kInconclusive;
  std::string summary;  // Or why it could not run.
  std::vector<Reading>
      readings;  // Of the targets that both sides ran. Of the ends, what regressed.
  std::vector<std::string> warnings;
  std::string folder;  // Of the raw results.
};

TrialResult result_of(const Trial& trial, const Comparison& comparison);

// Versions in order, from a good one to a bad one. These throw InputError and Interrupted.
class Trials {
 public:
  virtual ~Trials() = default;
  [[nodiscard]] virtual size_t versions() const = 0;
  // Why it does not build, or empty. Its work is done only once.
  virtual std::string build(size_t version) = 0;
  // Of two that are built.
  virtual TrialResult run(const Trial& trial) = 0;
};

// A version that differs from the last before it that runs.
struct VersionStep {
  size_t before, version;
  TrialResult gate;  // With the readings that make it a step of its kind, the largest first.
};

struct Searched {
  TrialResult ends;
  // Oldest first. A slowdown that a later gain takes back whole is undone, and no culprit.
  std::vector<VersionStep> culprits, undone, gains;
  std::map<size_t, std::string> skipped;  // With why.
  // Of each benchmark that the culprits do not account for, the rest of its change, as a ratio.
  std::map<std::string, double> rest;
};

// Throws InputError if an end does not build or run, and Interrupted.
Searched search(Trials& trials);

}  // namespace warpwatch
