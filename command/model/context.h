// What a process says of itself: its settings, and which program and card it is from.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "schema/keys.h"

namespace warpwatch {

using Context = std::map<std::string, std::string>;

// Empty if the context lacks the key, or says that the thing is not in use.
inline std::string setting_in(const Context& context, const std::string& key) {
  const auto found = context.find(key);
  return found == context.end() || found->second == kNotInUse ? "" : found->second;
}

// In seconds. Empty if it has no date that can be read.
std::optional<double> date_in(const Context& context);

// Also of a program that ran on Windows.
inline std::filesystem::path program_in(const Context& context) {
  std::string path = setting_in(context, keys::kExecutable);
  std::ranges::replace(path, '\\', '/');
  return std::filesystem::path(path).lexically_normal();
}

// Its UUID, or in older results its host and index. Empty if no card was in use.
inline std::string card_in(const Context& context) {
  if (context.contains(keys::kGpuUuid)) return setting_in(context, keys::kGpuUuid);
  const std::string index = setting_in(context, keys::kGpuIndex);
  return setting_in(context, keys::kHostName) + (index.empty() ? "" : ":" + index);
}

}  // namespace warpwatch
