#include "schema/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "support/text.h"

namespace warpwatch {

namespace {

// What Google Benchmark appends to say for how long it ran a benchmark, and on which clock.
constexpr std::array<std::string_view, 4> kLengths{"min_time", "min_warmup_time", "iterations",
                                                   "repeats"};
constexpr std::array<std::string_view, 3> kClocks{kManualTime, "real_time", "process_time"};

std::string_view key_of(std::string_view part) { return part.substr(0, part.find(':')); }

}  // namespace

std::string without_run_length(const std::string& name) {
  std::vector<std::string> parts = split(name, '/');
  std::erase_if(parts, [](const std::string& part) {
    return key_of(part) != part && std::ranges::count(kLengths, key_of(part)) > 0;
  });
  return fmt::to_string(fmt::join(parts, "/"));
}

ParsedName parse_name(const std::string& name) {
  const std::vector<std::string> parts = split(name, '/');
  ParsedName parsed{.family = parts[0]};
  int unnamed = 0;
  for (size_t i = 1; i < parts.size(); ++i) {
    const std::string& part = parts[i];
    const size_t colon = part.find(':');
    if (std::ranges::count(kLengths, key_of(part)) + std::ranges::count(kClocks, key_of(part)) > 0)
      continue;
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
  std::string name = parts.family + (parts.variant.empty() ? "" : "/" + parts.variant);
  for (const auto& [axis, value] : parts.axes) name += fmt::format("/{}:{}", axis, value);
  return name;
}

}  // namespace warpwatch
