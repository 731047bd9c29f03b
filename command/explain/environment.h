#pragma once

#include "command/compare/comparison.h"

namespace warpwatch {

// Each key's value over a run's processes; where they differ, all the values.
Context environment_of(const Run& run);
// Without the keys that change from one process to the next, such as the date.
std::vector<EnvironmentChange> environment_changes(const Run& base, const Run& changed);
// What a reader should know about one run before trusting it.
std::vector<std::string> warnings_of(const Run& run);

void explain_environment(const Run& base, const Run& changed, Comparison& comparison);

}  // namespace warpwatch
