#include "schema/names.h"

#include <fmt/format.h>

#include <set>

#include "support/text.h"

namespace warpwatch {

ParsedName parse_name(const std::string& name) {
  // What Google Benchmark appends to say how it ran, not what.
  static const std::set<std::string> settings{"manual_time", "real_time",       "process_time",
                                              "min_time",    "min_warmup_time", "iterations",
                                              "repeats"};
  const std::vector<std::string> parts = split(name, '/');
  ParsedName parsed{.family = parts[0]};
  int unnamed = 0;
  for (size_t i = 1; i < parts.size(); ++i) {
    const std::string& part = parts[i];
    const size_t colon = part.find(':');
    if (settings.contains(part.substr(0, colon))) continue;
    if (parse_number(part)) {
      parsed.axes.emplace_back(fmt::format("arg{}", ++unnamed), part);
    } else if (colon != std::string::npos && colon == part.rfind(':')) {
      parsed.axes.emplace_back(part.substr(0, colon), part.substr(colon + 1));
    } else {
      parsed.variant += (parsed.variant.empty() ? "" : "/") + part;
    }
  }
  return parsed;
}

std::string format_name(const ParsedName& parts) {
  std::string name = fmt::format("{}/{}", parts.family, parts.variant);
  for (const auto& [axis, value] : parts.axes) name += fmt::format("/{}:{}", axis, value);
  return name;
}

}  // namespace warpwatch
