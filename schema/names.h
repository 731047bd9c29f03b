#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpwatch {

inline std::string_view family_of(std::string_view name) { return name.substr(0, name.find('/')); }

// "Family/variant/axis:value/8/manual_time" taken apart. A bare number is the axis "arg1", and so
// on.
struct ParsedName {
  std::string family;
  std::string variant;
  std::vector<std::pair<std::string, std::string>> axes;
};

ParsedName parse_name(const std::string& name);

}  // namespace warpwatch
