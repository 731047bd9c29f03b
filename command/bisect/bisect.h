#pragma once

#include "command/bisect/search.h"
#include "command/bisect/versions.h"

namespace warpwatch {

// The ends may differ by little more than the threshold, and runs cost less than builds.
constexpr int kRoundsOfBisection = 40;

// What every format renders.
struct Bisection : Searched {
  std::vector<Commit> versions;
  std::vector<std::string> labels;
  bool are_commits = true;
  std::vector<std::string> warnings;
  std::string results_folder;

  // FAIL with culprits, and PASS if the last version is no slower than the first.
  [[nodiscard]] Conclusion conclusion() const;
  [[nodiscard]] std::string summary() const;
};

// The gate of a trial, where `options` are those of the ends.
GateOptions options_for(const Trial& trial, GateOptions options);

// Resumes an interrupted one of the same versions and `identity`. Throws InputError and
// Interrupted.
Bisection bisect(Versions& versions, GateOptions options, const std::string& identity);

}  // namespace warpwatch
