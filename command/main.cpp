#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "command/running/program.h"
#include "command/running/record.h"
#include "command/subcommands/commands.h"
#include "support/arguments.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr int kBadInput = 2;
constexpr int kInterrupted = 130;

struct Arguments {
  JudgingFlags judging;
  std::vector<std::string> files;
  GateOptions gate;
  RecordOptions record;
  std::vector<std::string> base_environment, head_environment;
  std::string results;
  double budget = GateOptions().budget.count();
  double timeout = GateOptions().patience.count();
};

std::string check_seconds(const std::string& text) {
  return parse_number(text) >= 0.0 ? "" : fmt::format("'{}' is not a number of seconds", text);
}

void add_threshold(CLI::App& command, JudgingFlags& flags) {
  command.add_option("--threshold", flags.threshold,
                     "Smallest change that counts, in percent (default 5)");
}

void add_judging_flags(CLI::App& command, JudgingFlags& flags) {
  add_threshold(command, flags);
  command.add_option("--filter", flags.filter,
                     "Judge only the names that match this regular expression");
  command.add_option("--metric", flags.metric, "real_time (default), cpu_time or a counter's name");
  command
      .add_option("--better", flags.better,
                  "Which way the metric improves (default: higher for rates)")
      ->check(CLI::IsMember({"lower", "higher"}));
  command.add_option("--policy", flags.policy,
                     "Policy file (default: warpwatch.toml, if there is one)");
  command.add_option("--format", flags.format, "Default: by the extension of --out, or table")
      ->check(CLI::IsMember({"table", "markdown", "json", "csv", "html"}));
  command.add_option("--out", flags.out, "Write to this file");
  command.add_flag("--all", flags.all, "Show unchanged benchmarks too");
}

void add_timeout(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--timeout", arguments.timeout,
                  "Seconds without a result that count as a hang (default 300)")
      ->check(check_seconds);
}

void add_commands(CLI::App& app, Arguments& arguments) {
  CLI::App* compare =
      app.add_subcommand("compare", "Say what changed between two results, and why");
  compare
      ->add_option("BASE_AND_NEW", arguments.files,
                   "Each a file, a folder of files, or - for standard input")
      ->required()
      ->expected(2)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add_judging_flags(*compare, arguments.judging);

  CLI::App* record =
      app.add_subcommand("record", "Run the program after -- in several fresh processes");
  record->add_option("--out", arguments.judging.out, "The file to write")->required();
  record->add_option("--rounds", arguments.record.rounds, "How many processes (default 5)")
      ->check(CLI::Range(1, 100'000));
  add_timeout(*record, arguments);

  CLI::App* gate = app.add_subcommand(
      "gate", "Run two programs in turn, with the flags after --, and judge them");
  gate->add_option("--base", arguments.gate.base.program, "A program, or a recorded file or folder")
      ->required();
  gate->add_option("--head", arguments.gate.head.program, "A program")->required();
  for (const auto& [name, settings] : {std::pair{"--base-env", &arguments.base_environment},
                                       {"--head-env", &arguments.head_environment}}) {
    gate->add_option(name, *settings, "NAME=VALUE for that side; repeatable")
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  gate->add_option("--rounds", arguments.gate.most_rounds, "The most processes a side (default 16)")
      ->check(CLI::Range(1, 100'000));
  gate->add_option("--budget", arguments.budget, "Seconds for rerunning the undecided (default 60)")
      ->check(check_seconds);
  gate->add_option("--results", arguments.results,
                   "Folder for the raw results (default: a new one in warpwatch-results)");
  add_timeout(*gate, arguments);
  add_judging_flags(*gate, arguments.judging);

  CLI::App* report = app.add_subcommand("report", "Show a run, a comparison or a history");
  report
      ->add_option("FILES", arguments.files,
                   "One run; two to compare; more, or a folder, for a history")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  report->add_option("--out", arguments.judging.out,
                     "The HTML file; without it, only the findings print");
  add_threshold(*report, arguments.judging);
}

int dispatch(const std::string& command, Arguments& arguments,
             const std::vector<std::string>& rest) {
  if (command == "compare")
    return run_compare(arguments.files[0], arguments.files[1], arguments.judging);
  if (command == "report") return run_report(arguments.files, arguments.judging);
  if (arguments.timeout == 0) throw InputError("--timeout must be above 0");
  catch_interrupts();
  if (command == "record") {
    if (rest.empty())
      throw InputError("record needs a program: warpwatch record --out=FILE -- PROGRAM [FLAGS]");
    return record({{rest},
                   arguments.judging.out,
                   arguments.record.rounds,
                   Child::Seconds(arguments.timeout)});
  }
  GateOptions& gate = arguments.gate;
  gate.base.environment = parse_environment(arguments.base_environment);
  gate.head.environment = parse_environment(arguments.head_environment);
  gate.flags = rest;
  gate.budget = Child::Seconds(arguments.budget);
  gate.patience = Child::Seconds(arguments.timeout);
  gate.results = arguments.results;
  return run_gate(gate, arguments.judging);
}

int run(std::vector<std::string> words) {
  // What follows "--" belongs to the benchmark program.
  std::vector<std::string> rest;
  const bool runs_program = !words.empty() && (words[0] == "record" || words[0] == "gate");
  if (const auto dashes = std::ranges::find(words, "--"); runs_program && dashes != words.end()) {
    rest.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  Arguments arguments;
  CLI::App app("Compares, records, gates and reports Google Benchmark results.", "warpwatch");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.set_version_flag("--version", WARPWATCH_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, arguments);
  try {
    app.parse(for_cli11(words));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (--help lists the valid ones)", error.what()));
  }
  if (app.get_subcommands().empty())
    throw InputError("expected a command: compare, record, gate or report");
  return dispatch(app.get_subcommands()[0]->get_name(), arguments, rest);
}

}  // namespace
}  // namespace warpwatch

int main(int argc, char** argv) {
  try {
    const int status = warpwatch::run({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw warpwatch::InputError("cannot write to standard output");
    return status;
  } catch (const warpwatch::Interrupted&) {
    std::fputs("warpwatch: interrupted\n", stderr);
    return warpwatch::kInterrupted;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpwatch: %s\n", warpwatch::printable(error.what()).c_str());
    return warpwatch::kBadInput;
  }
}
