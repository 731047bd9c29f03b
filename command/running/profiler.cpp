#include "command/running/profiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/tokenizer.hpp>
#include <deque>
#include <set>

#include "command/running/launcher.h"
#include "command/running/toolkit.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// The two programs write a name differently. But its symbol has its words, in the order in which
// each first comes, except those that have a code there.
std::string pattern_of_symbol(const KernelLaunch& kernel) {
  constexpr size_t kMostWords = 8;
  static const std::set<std::string> coded{
      "anonymous", "namespace", "operator", "lambda",   "auto",     "std",
      "allocator", "true",      "false",    "const",    "volatile", "void",
      "bool",      "char",      "short",    "int",      "long",     "signed",
      "unsigned",  "float",     "double",   "decltype", "nullptr",  "restrict"};
  std::string name = bare_name(kernel);
  std::ranges::replace_if(
      name, [](unsigned char each) { return std::isalnum(each) == 0 && each != '_'; }, ' ');
  Names words;
  for (const std::string& word : split(name, ' ')) {
    if (!word.empty() && std::isdigit(word[0]) == 0 && !coded.contains(word) &&
        std::ranges::count(words, word) == 0 && words.size() < kMostWords)
      words.push_back(word);
  }
  // A symbol has a word's length before it, which keeps "copy" from matching "strided_copy".
  if (words.size() == 1) return fmt::format("(^{0}$|{1}{0})", words[0], words[0].size());
  return fmt::to_string(fmt::join(words, ".*"));
}

Command under_profiler(const std::string& program, const ProfiledLaunch& wanted,
                       const std::string& log) {
  constexpr int kMostLaunches = 8;
  Command command = wanted.command;
  const Names options{program,
                      "--clock-control",
                      "none",
                      "--csv",
                      "--page",
                      "raw",
                      "--print-units",
                      "base",
                      "--log-file",
                      log,
                      "--target-processes",
                      "all",
                      "--kill",
                      "yes",
                      "--profile-from-start",
                      wanted.has_region ? "off" : "on",
                      "--launch-count",
                      fmt::to_string(std::clamp(wanted.launches, 1, kMostLaunches)),
                      "--kernel-name-base",
                      "mangled",
                      "--kernel-name",
                      "regex:" + pattern_of_symbol(wanted.kernel),
                      "--metrics",
                      counter_names()};
  command.arguments.insert(command.arguments.begin(), options.begin(), options.end());
  // It writes numbers as the locale does.
  command.environment["LC_ALL"] = "C.UTF-8";
  return command;
}

}  // namespace

GpuCounters counters_in(const std::string& output, const KernelLaunch& kernel) {
  GpuCounters found;
  Names titles;
  for (const std::string& line : split(output, '\n')) {
    if (!line.starts_with('"')) continue;
    const boost::tokenizer<boost::escaped_list_separator<char>> cells(line,
                                                                      {std::string(), ",", "\""});
    if (titles.empty()) {
      titles.assign(cells.begin(), cells.end());
      continue;
    }
    std::map<std::string, std::string> row;
    auto title = titles.begin();
    for (auto cell = cells.begin(); cell != cells.end() && title != titles.end(); ++cell)
      row[*title++] = *cell;
    if (row["Grid Size"] != fmt::format("({})", fmt::join(kernel.grid, ", ")) ||
        row["Block Size"] != fmt::format("({})", fmt::join(kernel.block, ", ")))
      continue;
    for (auto& [name, text] : row) {
      std::erase(text, ',');
      if (const auto value = parse_number(text); value && *value >= 0 && *value < 1e18)
        found[name] = *value;
    }
  }
  return found;
}

Profiled profile_launches(const std::vector<ProfiledLaunch>& wanted, Child::Seconds limit) try {
  const std::string program = toolkit_program("ncu");
  if (program.empty()) return {};
  const TemporaryFolder folder;
  const auto log_of = [&](size_t place) { return folder.path() / fmt::to_string(place); };
  const auto end = std::chrono::steady_clock::now() + limit;
  std::deque<Child> children;
  for (const ProfiledLaunch& each : wanted)
    children.emplace_back(under_profiler(program, each, log_of(children.size()))).close_input();
  for (size_t running = 1; running > 0 && std::chrono::steady_clock::now() < end;) {
    running = std::ranges::count_if(
        children, [](Child& each) { return !each.wait(std::chrono::milliseconds(10)); });
    throw_if_interrupted();
  }
  Profiled profiled;
  for (size_t place = 0; place < wanted.size(); ++place) {
    const std::string output =
        (exists(log_of(place)) ? read_text(log_of(place), SIZE_MAX / 2) : "") +
        children[place].output() + children[place].errors();
    profiled.is_refused |= output.find("ERR_NVGPUCTRPERM") != std::string::npos;
    profiled.counters.push_back(counters_in(output, wanted[place].kernel));
  }
  return profiled;
} catch (const InputError&) {
  return {};
}

}  // namespace warpwatch
