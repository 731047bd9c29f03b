#pragma once

#include <optional>

#include "command/compare/judge.h"
#include "command/history/tracks.h"

namespace warpwatch {

struct Shift {
  size_t run;    // The first at the new level.
  double ratio;  // To the level that was marked before, or to the first.
  bool gradual;  // Most of it came before that run.
  bool last_run_alone;
};

// Why a benchmark has no time in the latest runs of its track.
struct Lapse {
  size_t since;  // The first of those runs.
  bool failed;
  std::string reason;
};

struct BenchmarkHistory {
  std::string name;
  Limits limits;
  std::vector<double> values;  // By run; NaN where it has none.
  std::vector<size_t> failed_runs;
  std::vector<Shift> shifts;
  std::optional<Lapse> lapse;
  double unproven = NAN;    // Its last run's ratio, if that is past the threshold and no shift.
  double could_miss = NAN;  // The largest slowdown since the last shift that is not ruled out.
};

// Divides each benchmark's runs into levels. A level is a shift if the judge finds it slower or
// faster than the level of the last shift, so small steps add up.
std::vector<BenchmarkHistory> judge_history(const Track& track, const JudgeOptions& options);

}  // namespace warpwatch
