#pragma once

#include <map>
#include <string>

#include "command/compare/comparison.h"
#include "command/model/series.h"

namespace warpwatch {

// Each key's value over a run's processes; where they differ, all the values.
std::map<std::string, std::string> environment_of(const Run& run);
// Without the keys that change from one process to the next, such as the date.
std::vector<EnvironmentChange> environment_changes(const Run& base, const Run& changed);
// What a reader should know about one run before trusting it.
std::vector<std::string> warnings_of(const Run& run);

void explain_environment(const Run& base, const Run& changed, Comparison& comparison);
// Adds how the outputs changed, and the labels of either side.
void explain_benchmark(const Series& base, const Series& changed, Judged& judged);
void add_note(Judged& judged, const std::string& note);

}  // namespace warpwatch
