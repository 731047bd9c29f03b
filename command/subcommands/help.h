#pragma once

#include "command/subcommands/subcommand.h"

namespace warpwatch {

// Of the program, and of a subcommand whose flags `command` has.
std::string general_help();
std::string help_of(const Subcommand& subcommand, const CLI::App& command);

}  // namespace warpwatch
