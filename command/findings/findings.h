#pragma once

#include <string>
#include <vector>

#include "command/model/results.h"

namespace warpwatch {

struct RunFinding {
  std::string text;
  std::string benchmark;  // If set, the text goes on from this name.
  std::string family;     // Empty if it is about the whole run.

  [[nodiscard]] std::string sentence() const {
    return benchmark.empty() ? text : benchmark + " " + text;
  }
};

// What a run shows of the suite's families. One whose benchmarks are missing is left out.
std::vector<RunFinding> findings_of(const Run& run);
// Each "Family/variant" that the findings look for in vain. The whole suite lacks none.
std::vector<std::string> variants_missed_by_findings(const Run& run);
// The benchmark that times the best of the library's plans for the same call; empty if none does.
std::string autotuned_name(const std::string& name);

}  // namespace warpwatch
