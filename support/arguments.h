#pragma once

#include <string>
#include <vector>

namespace warpwatch {

// CLI11 takes arguments last first, and would give "--flag=" the next argument as its value.
inline std::vector<std::string> for_cli11(const std::vector<std::string>& arguments) {
  std::vector<std::string> reversed;
  for (auto argument = arguments.rbegin(); argument != arguments.rend(); ++argument) {
    const bool empty_value =
        argument->starts_with("--") && argument->find('=') == argument->size() - 1;
    if (empty_value) reversed.emplace_back();
    reversed.push_back(argument->substr(0, argument->size() - (empty_value ? 1 : 0)));
  }
  return reversed;
}

}  // namespace warpwatch
