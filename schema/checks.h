// What a machine's settings mean for timing, for both doctors and for a run's warnings.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace warpwatch {

// The entries that the harness adds to the JSON's context.
using Environment = std::map<std::string, std::string>;

struct Finding {
  enum class Level { kFine, kNote, kWarning };
  Level level;
  std::string text;
  std::string remedy = {};
};

// Of those entries that it has.
std::vector<Finding> diagnose(const Environment& environment);
// As lines.
std::string describe(const Finding& finding);

}  // namespace warpwatch
