#include "command/running/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "command/formats/benchmark_json.h"
#include "schema/keys.h"
#include "support/input_error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

// Stands in for a benchmark when the trouble is outside them all.
constexpr const char* kWholeProgram = "(the program)";
// Each costs up to two waits for a hang.
constexpr size_t kMostRecoveries = 5;
constexpr size_t kMostFilterBytes = 16 << 10;

volatile std::sig_atomic_t interrupted = 0;

void record_failures(const std::vector<std::string>& names, const std::string& message,
                     Recording& recording) {
  Json rows = Json::array();
  Process process;
  for (const std::string& name : names) {
    process.measurements.push_back({name, parse_name(name), Status::kFailed, message, NAN});
    rows.push_back({{keys::kName, name},
                    {keys::kRunName, name},
                    {keys::kRunType, kIterationRow},
                    {keys::kErrorOccurred, true},
                    {keys::kErrorMessage, message},
                    {keys::kIterations, 0},
                    {keys::kRealTime, 0},
                    {keys::kCpuTime, 0},
                    {keys::kTimeUnit, "ns"}});
  }
  recording.add_process(Json::object(), rows, std::move(process));
}

// As much as was written; `whole` says whether that is all.
struct Output {
  Json context = Json::object();
  Json rows = Json::array();
  bool whole = false;
  Process process;
};

Output read_output(const fs::path& file, const ReadOptions& options) {
  if (!fs::exists(file)) return {};
  const auto documents = find_json_documents(read_text(file, kMostFileBytes), file);
  if (documents.empty()) return {};
  const Json json = Json::parse(documents[0].text, nullptr, false);
  if (!json.is_object() || !json.value(keys::kRows, Json()).is_array()) return {};
  return {json.value(keys::kContext, Json::object()), json[keys::kRows],
          !documents[0].truncated && json.value(keys::kFinished, true),
          processes_in(documents[0], file, options).at(0)};
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a signal that was ignored stays so.
    if (std::signal(signal, [](int /*signal*/) { interrupted = 1; }) == SIG_IGN && signal == SIGHUP)
      std::signal(signal, SIG_IGN);
  }
}

std::vector<std::vector<std::string>> split_for_filters(const std::vector<std::string>& names) {
  std::vector<std::vector<std::string>> groups;
  size_t bytes = 0;
  for (const std::string& name : names) {
    const size_t size = escape_pattern(name).size() + 1;
    if (groups.empty() || bytes + size > kMostFilterBytes) {
      groups.emplace_back();
      bytes = 0;
    }
    groups.back().push_back(name);
    bytes += size;
  }
  return groups;
}

std::string filter_flag(const std::vector<std::string>& names) {
  std::vector<std::string> escaped(names.size());
  std::ranges::transform(names, escaped.begin(), escape_pattern);
  return fmt::format("--benchmark_filter=^({})$", fmt::join(escaped, "|"));
}

Program::Program(Command command, Child::Seconds patience, ReadOptions reading)
    : command_(std::move(command)), patience_(patience), reading_(std::move(reading)) {
  for (const std::string& argument : command_.arguments) {
    if (argument.starts_with("--benchmark_out")) {
      throw InputError(
          fmt::format("leave out {}: warpwatch collects the results itself", argument));
    }
  }
  Command listing = command_;
  listing.arguments.emplace_back("--benchmark_list_tests=true");
  Child child(listing);
  const auto exit = await(child);
  if (!exit || exit->signal != 0) {
    trouble_listing_ = describe_end(child, exit) + " before its first benchmark";
    return;
  }
  std::set<std::string> seen;
  for (const std::string& line : split(child.output(), '\n')) {
    if (!trim(line).empty() && seen.insert(line).second) names_.push_back(line);
  }
  if (!exit->succeeded() || names_.empty()) {
    throw InputError(fmt::format("{} lists no benchmarks: {}", command_.arguments[0],
                                 describe_end(child, exit)));
  }
}

std::optional<Exit> Program::await(Child& child) const {
  child.close_input();
  auto last_progress = std::chrono::steady_clock::now();
  std::uintmax_t last_size = 0;
  while (true) {
    const auto exit = child.wait(std::chrono::milliseconds(50));
    if (interrupted != 0) throw Interrupted();
    if (exit) return exit;
    // The file grows with every benchmark. Printing is no sign of progress: a stuck loop can print.
    std::error_code missing;
    const auto size = fs::file_size(output(), missing);
    const auto now = std::chrono::steady_clock::now();
    if (std::exchange(last_size, size) != size) last_progress = now;
    if (now - last_progress > patience_) return std::nullopt;
  }
}

std::string Program::describe_end(const Child& child, const std::optional<Exit>& exit) const {
  if (!exit) return fmt::format("the program hung for {:g} s (--timeout)", patience_.count());
  const std::string last_line = child.last_error_line();
  return fmt::format("the program {}{}", exit->describe(),
                     last_line.empty() ? "" : fmt::format(" after \"{}\"", last_line));
}

Program::Attempt Program::attempt(const std::vector<std::string>& names, bool filtered,
                                  Recording& recording) {
  fs::remove(output());
  Command command = command_;
  if (filtered) command.arguments.push_back(filter_flag(names));
  command.arguments.insert(command.arguments.end(),
                           {"--benchmark_out=" + output().string(), "--benchmark_out_format=json"});
  Child child(command);
  const auto exit = await(child);
  const bool exited = exit && exit->signal == 0;
  // For a filter that matches nothing, the stock main exits 0 with no rows, and bench exits 2.
  std::error_code missing;
  const bool silent = fs::file_size(output(), missing) == 0 || missing;
  if (exited && silent && (exit->code == 0 || exit->code == 2)) {
    if (filtered) return {.selected_nothing = true};
    throw InputError(
        fmt::format("{} wrote no results: {}", command_.arguments[0], describe_end(child, exit)));
  }
  const Output written = read_output(output(), reading_);
  if (!written.rows.empty()) recording.add_process(written.context, written.rows, written.process);

  // A status other than 0 is fine if a row explains it.
  const bool explained = std::ranges::any_of(written.rows, [](const Json& row) {
    return row.value(keys::kErrorOccurred, false) &&
           (!row.value(keys::kSkipped, false) || row.value(keys::kNoGpu, false));
  });
  if (written.whole && exited && (exit->code == 0 || explained)) return {};
  Attempt failed{describe_end(child, exit)};
  std::set<std::string> reached;
  for (const Json& row : written.rows)
    reached.insert(row.value(keys::kRunName, row.value(keys::kName, "")));
  if (!written.whole) {
    std::ranges::copy_if(names, std::back_inserter(failed.not_reached),
                         [&](const std::string& name) { return !reached.contains(name); });
  }
  return failed;
}

// A program may print other lines among its list, and such a line selects nothing.
std::optional<Program::Suspect> Program::try_first_alone(std::vector<std::string>& names,
                                                         Recording& recording) {
  while (!names.empty()) {
    const std::string name = names.front();
    names.erase(names.begin());
    const Attempt alone = attempt({name}, true, recording);
    if (!alone.selected_nothing) return Suspect{name, alone.trouble};
  }
  return std::nullopt;
}

// The first benchmark that was not reached is the suspect, and is tried alone to make sure.
bool Program::recover(Attempt failed, Recording& recording) {
  if (failed.trouble.empty()) return true;
  std::vector<std::string>& rest = failed.not_reached;
  if (!rest.empty() && crashed_.size() >= kMostRecoveries) {
    record_failures(rest, "not reached: " + failed.trouble, recording);
    return false;
  }
  const auto suspect = try_first_alone(rest, recording);
  if (!suspect) {
    record_failures({kWholeProgram}, failed.trouble, recording);
    return false;
  }
  crashed_.insert(suspect->name);
  const bool rest_is_sound = run(rest, recording);
  if (!suspect->trouble.empty()) {
    record_failures({suspect->name}, suspect->trouble, recording);
  } else if (rest_is_sound) {
    record_failures({suspect->name}, failed.trouble + " at this benchmark, which passes alone",
                    recording);
  }
  return false;
}

bool Program::run_all(Recording& recording) {
  return recover(
      trouble_listing_.empty() ? attempt(names_, false, recording) : Attempt{trouble_listing_},
      recording);
}

bool Program::run(const std::vector<std::string>& names, Recording& recording) {
  bool sound = true;
  for (const auto& group : split_for_filters(names))
    sound &= recover(attempt(group, true, recording), recording);
  return sound;
}

}  // namespace warpwatch
