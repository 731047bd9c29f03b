#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpwatch {

// What Google Benchmark appends to the name of every benchmark of the harness.
constexpr std::string_view kManualTime = "manual_time";

// "Family/variant/axis:value/8/manual_time" taken apart. A bare number is the axis "arg1", and so
// on.
struct ParsedName {
  std::string family;
  std::string variant;
  std::vector<std::pair<std::string, std::string>> axes;
};

ParsedName parse_name(const std::string& name);
// Without "repeats:N" and the like, which change how long a benchmark runs but not what it
// measures.
std::string without_run_length(const std::string& name);
// Without kManualTime.
std::string format_name(const ParsedName& parts);

}  // namespace warpwatch
