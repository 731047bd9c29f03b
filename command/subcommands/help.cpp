#include "command/subcommands/help.h"

#include <fmt/format.h>

#include "command/rendering/terminal.h"

namespace warpwatch {
namespace {

constexpr size_t kHelpColumns = 80;

std::string entry(const std::string& term, const std::string& meaning, size_t indent) {
  const std::string head = "  " + term;
  const std::string lines = wrapped(std::string(indent, ' ') + meaning + '\n', kHelpColumns, 0);
  return head.size() + 2 > indent ? head + '\n' + lines : head + lines.substr(head.size());
}

std::string term_of(const CLI::Option& option) {
  if (option.get_positional()) return option.get_name();
  // The parser adds its checks after a colon.
  const std::string value = option.get_type_name().substr(0, option.get_type_name().find(':'));
  return "--" + option.get_lnames().at(0) +
         (option.get_items_expected_max() == 0 ? "" : "=" + value);
}

std::string indented_list(const char* title, const std::vector<const char*>& lines) {
  std::string text = fmt::format("\n{}:\n", title);
  for (const char* line : lines) text += fmt::format("  {}\n", line);
  return text;
}

}  // namespace

std::string general_help() {
  std::string text =
      "Usage: warpwatch COMMAND [OPTIONS]\n\nSays whether a change made your CUDA code slower, and "
      "why.\n\nCommands:\n";
  for (const Subcommand& each : Registered<Subcommand>::all())
    text += entry(each.name, each.description, 11);
  return text +
         indented_list("Examples", {"warpwatch gate --base-rev=main --trace -- python3 train.py",
                                    "warpwatch trace -- ./app"}) +
         "\n\"warpwatch help COMMAND\" has a command's options, and --version the version.\n";
}

std::string help_of(const Subcommand& subcommand, const CLI::App& command) {
  std::string text;
  for (const std::string_view operands : subcommand.help.usage)
    text +=
        fmt::format("{} warpwatch {}{}{}\n", text.empty() ? "Usage:" : "   or:", subcommand.name,
                    operands.empty() ? "" : " ", operands);
  text += fmt::format("\n{}.\n", subcommand.description);
  for (const bool are_operands : {true, false}) {
    std::string entries;
    for (const CLI::Option* option : command.get_options()) {
      if (option->get_positional() == are_operands && option != command.get_help_ptr())
        entries += entry(term_of(*option), option->get_description(), 24);
    }
    if (!entries.empty()) text += (are_operands ? "\nOperands:\n" : "\nOptions:\n") + entries;
  }
  return text + indented_list("Examples", subcommand.help.examples) +
         indented_list("Exit status", subcommand.help.statuses);
}

}  // namespace warpwatch
