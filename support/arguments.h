#pragma once

#include <string>
#include <vector>

namespace warpwatch {

// CLI11 takes arguments last first, and would give "--flag=" the next argument as its value.
inline std::vector<std::string> for_cli11(const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  for (const std::string& argument : arguments) {
    const bool empty_value =
        argument.starts_with("--") && argument.find('=') == argument.size() - 1;
    words.push_back(argument.substr(0, argument.size() - (empty_value ? 1 : 0)));
    if (empty_value) words.emplace_back();
  }
  return {words.rbegin(), words.rend()};
}

}  // namespace warpwatch
