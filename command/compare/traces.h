// The rules for comparing two traces of a program.
#pragma once

#include <deque>
#include <functional>

#include "command/compare/comparison.h"
#include "command/compare/validity.h"

namespace warpwatch {

// A row has changed only if that moves the total by this share of the threshold.
constexpr double kShareThatMatters = 0.2;
// With fewer rows, more calls of them all are likelier a regression than more steps.
constexpr size_t kRowsOfAStep = 3;

// One row of a trace, which is among the judged benchmarks at `place` unless it was filtered out.
struct TraceRow {
  const Aligned* sides;
  std::optional<size_t> place;
};

class TraceRules {
 public:
  // `parts` are all the other rows of its program's device time, and `walls` those of its wall
  // time. Adds to `reasons` unless both traces are whole, had the card alike, and did the same
  // amount of work.
  TraceRules(TraceRow total, std::vector<TraceRow> parts, std::vector<TraceRow> walls,
             const Run& base, const Run& changed, const Conditions& conditions, Reasons& reasons);

  // Adjusts the evidence of the rows, and appends that of the groups.
  void validate(const Conditions& conditions, std::vector<Evidence>& evidence);
  // Passes what is decided of the groups and the total on to the rows.
  void pass_on(const std::function<Decision(size_t)>& decision_at,
               std::vector<Evidence>& evidence) const;

 private:
  Series sum_of(const std::vector<TraceRow>& members, size_t side);

  TraceRow total_;
  std::vector<TraceRow> parts_, walls_;
  Range excused_;
  // Rows that are judged as one sum, by the place of that sum.
  std::map<size_t, std::vector<TraceRow>> groups_;
  std::deque<Measurement> sums_;
};

}  // namespace warpwatch
