#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command/running/gate.h"

namespace warpwatch {

// The flags of compare and gate that say how to judge and what to write, as typed.
struct JudgingFlags {
  std::string threshold;
  std::string filter;
  std::string metric = "real_time";
  std::string better;
  std::string policy;
  std::string format;
  std::string out;
  bool all = false;
};

// Each returns the exit status, or throws InputError.
int run_compare(const std::string& base, const std::string& changed, const JudgingFlags& flags);
int run_gate(GateOptions options, const JudgingFlags& flags);
int run_report(const std::vector<std::string>& files, const JudgingFlags& flags);

// "NAME=VALUE" each.
std::map<std::string, std::string> parse_environment(const std::vector<std::string>& settings);

}  // namespace warpwatch
