#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "command/running/gate.h"
#include "command/subcommands/flags.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// "NAME=VALUE" each.
std::map<std::string, std::string> parse_environment(const std::vector<std::string>& settings) {
  std::map<std::string, std::string> environment;
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw InputError(fmt::format("'{}' is not of the form NAME=VALUE", setting));
    environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  return environment;
}

// The loader passes over a path that does not exist, so both sides would run the same library.
void check_library_paths(const GateSide& side) {
  for (const auto& [name, value] : side.environment) {
    const bool preloads = name == "LD_PRELOAD";
    if (!preloads && name != "LD_LIBRARY_PATH") continue;
    std::string list = value;
    std::ranges::replace(list, preloads ? ' ' : ';', ':');
    const char* ours = std::getenv(name.c_str());
    const std::vector<std::string> inherited = split(ours == nullptr ? "" : ours, ':');
    std::vector<std::string> missing;
    bool any_found = false;
    for (const std::string& path : split(list, ':')) {
      if (path.empty() || std::ranges::count(inherited, path) > 0) continue;
      const bool left_to_loader =
          path.find('$') != std::string::npos || (preloads && path.find('/') == std::string::npos);
      std::error_code ignored;
      if (left_to_loader || exists(std::filesystem::path(side.folder) / path, ignored))
        any_found = true;
      else
        missing.push_back(path);
    }
    // A search path may list alternatives, such as lib and lib64.
    if (!missing.empty() && (preloads || !any_found))
      throw InputError(fmt::format("{} names '{}', which does not exist", name, missing.front()));
  }
}

struct GateFlags {
  GateOptions options;
  JudgingFlags judging;
  std::vector<std::string> base_environment, head_environment;

  void add_to(CLI::App& command) {
    command.add_option("--base", options.base.program,
                       "A program with any arguments, or a recorded file or folder");
    command.add_option("--head", options.head.program, "A program with any arguments");
    for (const auto& [name, side] :
         {std::pair{"--base-dir", &options.base}, {"--head-dir", &options.head}})
      command.add_option(name, side->folder, "The folder in which that side runs")
          ->check(CLI::ExistingDirectory);
    for (const auto& [name, settings] :
         {std::pair{"--base-env", &base_environment}, {"--head-env", &head_environment}}) {
      command.add_option(name, *settings, "NAME=VALUE for that side; repeatable")
          ->allow_extra_args(false)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
    command
        .add_option("--rounds", options.most_rounds,
                    "The most runs of a benchmark on each side (default 16)")
        ->check(CLI::Range(1, 100'000));
    add_seconds(command, "--budget", options.budget, "Seconds for rerunning the undecided");
    command.add_option("--results", options.results,
                       "Folder for the raw results (default: a new one in warpwatch-results)");
    add_timeout(command, options.patience);
    add_tracing(command, options.tracing);
    add_judging_flags(command, judging);
  }

  int run(const std::vector<std::string>& rest) {
    for (const auto& [flag, side] :
         {std::pair{"--base", &options.base}, {"--head", &options.head}}) {
      if (!side->program.empty() || (options.tracing.on && !rest.empty())) continue;
      throw InputError(fmt::format("{} is required, or with --trace a command after --", flag));
    }
    options.base.environment = parse_environment(base_environment);
    options.head.environment = parse_environment(head_environment);
    check_library_paths(options.base);
    check_library_paths(options.head);
    options.flags = rest;
    options.judging = judge_options(judging);
    check_outputs(judging, {options.base.program, options.head.program, judging.policy});
    for (const auto& [name, value] :
         {std::pair{"threshold", judging.threshold},
          {"policy", judging.policy},
          {"filter", judging.filter},
          {"better", judging.better},
          {"metric", judging.metric == Metric().key ? "" : judging.metric}}) {
      if (!value.empty()) options.judging_flags.push_back(fmt::format("--{}={}", name, value));
    }
    if (options.results.empty()) {
      options.results = fmt::format("warpwatch-results/{:%Y%m%d-%H%M%S}-{}",
                                    fmt::gmtime(std::time(nullptr)), getpid());
    }
    return deliver(gate(options), judging);
  }
};

const Registered<Subcommand> kGate(
    {"gate", "Run two programs in turn, with the flags after --, and judge them", define<GateFlags>,
     true});

}  // namespace
}  // namespace warpwatch
