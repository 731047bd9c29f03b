#include <fmt/format.h>

#include "command/subcommands/flags.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

struct BisectFlags {
  std::string good, bad, environments;
  GateOptions options{.schedule = {.most_rounds = kRoundsOfBisection}};
  JudgingFlags judging;
  BuildOptions building;
  const CLI::App* parsed = nullptr;

  void add_to(CLI::App& command) {
    parsed = &command;
    CLI::Option* first = command.add_option("GOOD", good, "A commit that is fast");
    command.add_option("BAD", bad, "A later one that is slow");
    command
        .add_option("--environments", environments,
                    "In place of commits, a file of environments in order")
        ->type_name("FILE")
        ->excludes(first);
    add_build_flags(command, building);
    add_gate_flags(command, options, judging);
  }

  // All that decides what is measured.
  [[nodiscard]] std::string identity() const {
    Names words = options.flags;
    words.push_back(std::filesystem::current_path());
    for (const char* flag : {"--build", "--trace", "--range", "--threshold", "--policy", "--filter",
                             "--better", "--metric", "--device-only", "--rounds", "--budget"})
      words.push_back(flag + shell_line(parsed->get_option(flag)->results()));
    return shell_line(words);
  }

  int run(const std::vector<std::string>& rest) {
    if (rest.empty() || (bad.empty() && environments.empty()))
      throw InputError(
          "bisect needs two commits and a command: warpwatch bisect GOOD BAD -- COMMAND");
    const auto is_page = [&](const std::string& out) { return format_for(judging, out) == "html"; };
    if (is_page("") || std::ranges::any_of(judging.outs, is_page))
      throw InputError("a bisection has no page; write it as a table, Markdown, JSON or CSV");
    complete_gate(options, judging, rest);
    check_outputs(judging.outs, {environments});
    const auto versions = environments.empty() ? commits_between(good, bad, building)
                                               : environments_in(environments, building);
    return deliver(bisect(*versions, options, identity()), judging);
  }
};

const Registered<Subcommand> kBisect(
    {"bisect",
     "Find the commits that made the command after -- slower",
     define<BisectFlags>,
     {.usage = {"[OPTIONS] GOOD BAD [--build=COMMAND] -- COMMAND...",
                "[OPTIONS] --environments=FILE -- COMMAND..."},
      .examples = {"warpwatch bisect v1.4 HEAD --build='make bench' -- ./bench",
                   "warpwatch bisect --environments=versions.txt --trace -- python3 train.py"},
      .statuses = {"0  BAD is no slower than GOOD", "1  there are culprits",
                   "2  neither can be shown, or bad usage", "130  it was interrupted"}},
     true});

}  // namespace
}  // namespace warpwatch
