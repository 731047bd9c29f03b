#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "command/registry.h"

namespace warpwatch {

// A line to each.
struct SubcommandHelp {
  std::vector<const char*> usage;  // What follows the subcommand's name.
  std::vector<const char*> examples;
  std::vector<const char*> statuses;
};

// A word after "warpwatch". Its source file registers it, and no other code names it.
struct Subcommand {
  // Gets the words after "--". Returns the exit status, or throws InputError.
  using Action = std::function<int(const std::vector<std::string>& rest)>;

  std::string name;
  const char* description;
  // Adds the flags, and returns what to do once they are parsed.
  Action (*define)(CLI::App& command);
  SubcommandHelp help;
  bool runs_program = false;  // What follows "--" is then the program's.
};

// For a struct with the flags as its members, add_to(CLI::App&) and run(rest).
template <class Flags>
Subcommand::Action define(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  flags->add_to(command);
  return std::bind_front(&Flags::run, flags);
}

}  // namespace warpwatch
