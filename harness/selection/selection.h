#pragma once

#include <vector>

#include "harness/selection/options.h"
#include "warpwatch/suite.h"

namespace warpwatch {

// The cases that the flags ask for, each once. Throws InputError, also if there is none and
// the program has no others to run.
std::vector<Case> select_cases(const Suite& suite, const Options& options, bool has_others = false);

}  // namespace warpwatch
