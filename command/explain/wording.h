// Reasons and results as sentences.
#pragma once

#include "command/compare/comparison.h"

namespace warpwatch {

// "+5.0%", or "4,300x" for a large one.
std::string format_change(double ratio);
// Empty if it has none.
std::string format_interval(const Judged& judged);
// Its reasons, as far as the verdict does not say them.
std::string note_of(const Decision& judged);
// How many processes the verdicts rest on, and what that is worth.
std::string evidence_of(const Comparison& comparison);
// What keeps it from passing, how large a slowdown it could have missed, and what was not compared.
std::vector<std::string> caveats_of(const Comparison& comparison);

// The largest worsening of a benchmark that is not ruled out.
struct Blindness {
  std::string name;
  double factor;
};

std::vector<Blindness> blindness_of(const Comparison& comparison);
// Of at least one benchmark.
std::string could_have_missed(const std::vector<Blindness>& all, const Metric& metric);

}  // namespace warpwatch
