#pragma once

#include <string>
#include <vector>

#include "warpwatch/suite.h"

namespace warpwatch {

struct FamilySweep {
  const Family* family;
  Sweep sweep;
};

// One case to a line, as "Sgemm tuned m=97 n=2 k=100 batch=1..1K" or as a benchmark's name.
// Throws InputError, naming `source` and the line.
std::vector<FamilySweep> parse_cases(const Suite& suite, std::string text,
                                     const std::string& source);

}  // namespace warpwatch
