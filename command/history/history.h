#pragma once

#include <optional>

#include "command/compare/judge.h"
#include "command/history/tracks.h"
#include "command/statistics/shifts.h"

namespace warpwatch {

// Why a benchmark has no time in the latest runs of its track.
struct Lapse {
  size_t since;  // The first of those runs.
  size_t runs;
  bool failed;
  std::string reason;
};

struct BenchmarkHistory {
  std::string name;
  std::vector<double> values;  // By run; NaN where it has none.
  std::vector<size_t> failed_runs;
  std::vector<Shift> shifts;
  std::optional<Lapse> lapse;
  bool warn_only = false;
};

// A shift is marked only if a comparison of the runs before it with those after it finds it too.
std::vector<BenchmarkHistory> judge_history(const Track& track, const JudgeOptions& options);

}  // namespace warpwatch
