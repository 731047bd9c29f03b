// The runs of a history, in order and sorted by what they measured.
#pragma once

#include "command/model/results.h"

namespace warpwatch {

// In the order of their dates, if all have one that can be read.
void sort_by_date(std::vector<Run>& runs);

// The runs that measured the same things on the same machine.
struct Track {
  std::string label;  // What tells it from the others.
  std::vector<Run> runs;
};

struct Tracks {
  std::vector<Track> all;
  bool machines_differ = false;  // Some measured the same things on another machine.

  [[nodiscard]] bool has_history() const {
    return std::ranges::any_of(all, [](const Track& each) { return each.runs.size() > 1; });
  }
};

Tracks split_into_tracks(std::vector<Run> runs);

}  // namespace warpwatch
