// The flags that several subcommands have.
#pragma once

#include <string>
#include <vector>

#include "command/bisect/bisect.h"
#include "command/diff/code_diff.h"
#include "command/fleet/fleet.h"
#include "command/subcommands/subcommand.h"

namespace warpwatch {

// The flags of compare and gate that say how to judge and what to write, as typed.
struct JudgingFlags {
  std::string threshold;
  std::string filter;
  std::string metric = keys::kRealTime;
  std::string better;
  std::string policy;
  std::string format;
  std::vector<std::string> outs;
  bool all = false;
  bool quiet = false;
  bool device_only = false;
};

void add_policy_flags(CLI::App& command, JudgingFlags& flags);
// --policy, --filter, and what to write.
void add_verdict_flags(CLI::App& command, JudgingFlags& flags);
void add_judging_flags(CLI::App& command, JudgingFlags& flags);
CLI::Option* add_seconds(CLI::App& command, const std::string& name, Child::Seconds& value,
                         const std::string& description);
CLI::Option* add_range(CLI::App& command, Tracing& tracing);
// --timeout, --wait-idle, --trace and --range.
void add_run_flags(CLI::App& command, Patience& patience, Tracing& tracing);
// Those, and all others that say how a gate runs and judges.
void add_gate_flags(CLI::App& command, GateOptions& options, JudgingFlags& judging);
// --build and --builds.
void add_build_flags(CLI::App& command, BuildOptions& building);

// Among several files, --format is for those whose extension says nothing.
std::string format_for(const JudgingFlags& flags, const std::string& out);

// All throw InputError.
void complete_gate(GateOptions& options, const JudgingFlags& judging, const Names& rest);
JudgeOptions judge_options(const JudgingFlags& flags);
// That each --out can be written, and is none of the inputs.
void check_outputs(const std::vector<std::string>& outs, const std::vector<std::string>& inputs);
// Writes the verdict where and how the flags say, and returns the exit status.
int deliver(const Comparison& comparison, const JudgingFlags& flags);
int deliver(const CodeDiff& diff, const JudgingFlags& flags);
int deliver(const Fleet& fleet, const JudgingFlags& flags);
int deliver(const Bisection& bisection, const JudgingFlags& flags);

}  // namespace warpwatch
