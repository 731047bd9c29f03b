#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "command/running/rounds.h"
#include "command/running/tracing.h"

namespace warpwatch {

struct GateSide {
  std::string program;  // With any arguments. For the base, also a recorded file or folder.
  std::map<std::string, std::string> environment;
  std::string folder;      // In which it runs, and from which its program is found. Empty for ours.
  std::string label = {};  // In place of the program and its folder.
};

struct GateOptions {
  GateSide base, head;
  std::vector<std::string> flags;  // The whole command of a side that names no program.
  JudgeOptions judging;
  std::vector<std::string> typed;  // Our flags, for the command that reproduces a failure.
  Schedule schedule;
  Patience patience;
  std::filesystem::path results;
  Tracing tracing;
  bool digs_deeper = true;     // What got slower may run once more, for its cause.
  bool reads_counters = true;  // If it digs deeper.
};

// Throws InputError and Interrupted.
Comparison gate(const GateOptions& options);

}  // namespace warpwatch
