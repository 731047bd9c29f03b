#pragma once

#include <vector>

#include "harness/selection/options.h"
#include "warpwatch/suite.h"

namespace warpwatch {

// The cases that the flags ask for, each once. Throws InputError, also if there is none.
std::vector<Case> select_cases(const Suite& suite, const Options& options);

}  // namespace warpwatch
