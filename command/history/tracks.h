// The runs of a history, in order and sorted by what they measured.
#pragma once

#include <string>
#include <vector>

#include "command/model/results.h"

namespace warpwatch {

// In the order of their dates, if all have one that can be read.
void sort_by_date(std::vector<Run>& runs);

// One program on one card.
struct Track {
  std::string label;      // Empty if it is the only one.
  std::vector<Run> runs;  // One for each of the history's, without processes where it did not run.
};

std::vector<Track> split_into_tracks(std::vector<Run> runs);

// Whether these are the files of one run of several programs, and so no history.
bool are_one_run(const std::vector<Run>& runs);

}  // namespace warpwatch
