#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include "command/revisions/gate_copies.h"
#include "command/subcommands/flags.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

void set_variable(GateSide& side, const std::string& setting) {
  const size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw InputError(fmt::format("'{}' is not of the form NAME=VALUE", setting));
  side.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
}

struct GateFlags {
  GateOptions options;
  JudgingFlags judging;
  std::string base_revision;
  BuildOptions building;
  const CLI::App* parsed = nullptr;

  std::map<std::string, GateSide*> sides() {
    return {{"--base", &options.base}, {"--head", &options.head}};
  }

  void add_to(CLI::App& command) {
    parsed = &command;
    command
        .add_option("--base", options.base.program,
                    "A program with any arguments, or a recorded file or folder")
        ->type_name("PROGRAM");
    command.add_option("--head", options.head.program, "A program with any arguments")
        ->type_name("PROGRAM");
    for (const auto& [flag, side] : sides()) {
      command.add_option(flag + "-dir", side->folder, "The folder in which that side runs")
          ->type_name("FOLDER")
          ->check(CLI::ExistingDirectory);
      command.add_option(flag + "-env", "A variable for that side; repeatable")
          ->type_name("NAME=VALUE")
          ->each(std::bind_front(set_variable, std::ref(*side)))
          ->take_all();
    }
    CLI::Option* revision =
        command
            .add_option("--base-rev", base_revision,
                        "Compare the working tree with its merge base with this commit")
            ->type_name("REV");
    revision->excludes("--base-dir", "--head-dir");
    add_build_flags(command, building);
    for (const char* flag : {"--build", "--builds"}) command.get_option(flag)->needs(revision);
    add_gate_flags(command, options, judging);
  }

  void name_results(const std::filesystem::path& folder) {
    if (!options.results.empty()) return;
    options.results =
        folder / fmt::format("{:%Y%m%d-%H%M%S}-{}", fmt::gmtime(std::time(nullptr)), getpid());
  }

  Comparison gate_revision() {
    Builds builds(Repository::here(), building);
    const Commit commit = builds.repository().merge_base(base_revision, "HEAD");
    name_results(builds.folder() / "results");
    // First, so that the user can go on editing.
    const BuiltCopy head = builds.of_working_tree();
    const BuiltCopy base = builds.of(commit);
    builds.remove_old();
    return gate_copies(builds.repository(), base, head, options);
  }

  int run(const std::vector<std::string>& rest) {
    const bool is_revision = parsed->count("--base-rev") > 0;
    for (const auto& [flag, side] : sides()) {
      if (side->program.empty() && is_revision && rest.empty())
        throw InputError("gate needs a command: warpwatch gate --base-rev=REV -- COMMAND");
      if (side->program.empty() && (!(options.tracing.on || is_revision) || rest.empty()))
        throw InputError(flag + " is required, or with --base-rev or --trace a command after --");
    }
    complete_gate(options, judging, rest);
    if (options.tracing.on) options.typed.emplace_back("--trace");
    if (judging.device_only) options.typed.emplace_back("--device-only");
    for (const std::string flag : {"--range", "--base-rev", "--build", "--base", "--head",
                                   "--base-dir", "--head-dir", "--base-env", "--head-env",
                                   "--threshold", "--policy", "--filter", "--better", "--metric"}) {
      for (const std::string& value : parsed->get_option(flag)->results())
        options.typed.push_back(fmt::format("{}={}", flag, value));
    }
    if (is_revision) return deliver(gate_revision(), judging);
    name_results("warpwatch-results");
    return deliver(gate(options), judging);
  }
};

const Registered<Subcommand> kGate(
    {"gate",
     "Run a program before and after a change, in turn, and judge it",
     define<GateFlags>,
     {.usage = {"[OPTIONS] --base-rev=REV [--build=COMMAND] -- COMMAND...",
                "[OPTIONS] --base=PROGRAM --head=PROGRAM [-- FLAGS...]",
                "[OPTIONS] --trace --head-env=NAME=VALUE -- COMMAND..."},
      .examples = {"warpwatch gate --base-rev=origin/main --build='make bench' -- ./bench",
                   "warpwatch gate --base-rev=origin/main --trace -- python3 train.py"},
      .statuses = {"0  PASS", "1  FAIL: something got slower, or fails",
                   "2  INCONCLUSIVE, or bad usage or input", "130  it was interrupted"}},
     true});

}  // namespace
}  // namespace warpwatch
