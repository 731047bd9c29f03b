#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command/running/launcher.h"
#include "command/subcommands/help.h"
#include "support/arguments.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr int kBadInput = 2;
constexpr int kInterrupted = 130;

int run(std::vector<std::string> words) {
  const auto& subcommands = Registered<Subcommand>::all();
  std::vector<std::string> rest;
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    if (!words.empty() && std::ranges::count(subcommands, words[0], &Subcommand::name) == 0)
      throw InputError(
          fmt::format("there is no command '{}'; \"warpwatch help\" lists them", words[0]));
    words.emplace_back("--help");
  }
  const auto chosen =
      std::ranges::find(subcommands, words.empty() ? "" : words[0], &Subcommand::name);
  const bool runs_program = chosen != subcommands.end() && chosen->runs_program;
  if (const auto dashes = std::ranges::find(words, "--"); runs_program && dashes != words.end()) {
    rest.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  CLI::App app("", "warpwatch");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.set_version_flag("--version", WARPWATCH_VERSION);
  app.require_subcommand(0, 1);
  Subcommand::Action action;
  std::vector<std::string> names;
  for (const Subcommand& each : subcommands) {
    CLI::App& command = *app.add_subcommand(names.emplace_back(each.name), each.description);
    command.callback([&action, own = each.define(command)] { action = own; });
  }
  try {
    app.parse(for_cli11(words));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", chosen == subcommands.end()
                         ? general_help()
                         : help_of(*chosen, *app.get_subcommand(chosen->name)));
    return 0;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (--help lists the valid ones)", error.what()));
  }
  if (!action) throw InputError(fmt::format("expected a command: {}", fmt::join(names, ", ")));
  if (runs_program) catch_interrupts();
  return action(rest);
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
    std::fprintf(stderr, "warpwatch: %s\n",
                 warpwatch::printable(warpwatch::in_words(error)).c_str());
    return warpwatch::kBadInput;
  }
}
