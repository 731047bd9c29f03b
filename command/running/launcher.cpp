#include "command/running/launcher.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <set>

#include "command/formats/benchmark_json.h"
#include "command/running/neighbours.h"
#include "command/running/nvbench_launcher.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/pattern.h"
#include "support/regex_syntax.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;
using SteadyClock = std::chrono::steady_clock;

constexpr size_t kMostFilterBytes = 16 << 10;
// Of a program that has not yet shown how late it writes, so many timeouts are waited for a first
// row.
constexpr size_t kMostTimeouts = 10;
constexpr double kSilenceOverHealthy = 3;
// A shell or a container's runner reports a signal as this and above.
constexpr int kFirstSignalStatus = 128;
constexpr const char* kRepetitionsVariable = "BENCHMARK_REPETITIONS";

volatile std::sig_atomic_t interrupted = 0;

std::vector<std::string> names_in(const std::string& listing) {
  std::vector<std::string> lines = split(to_utf8(listing), '\n');
  // A terminal, as "docker run -t" gives, ends lines with "\r\n".
  for (std::string& line : lines) line.erase(line.find_last_not_of('\r') + 1);
  std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
  // "srun --label" puts the task's number before every line.
  const Pattern label("^ *[0-9]+: ");
  if (std::ranges::all_of(lines, std::bind_front(&Pattern::matches, label))) {
    for (std::string& line : lines) line = label.replace(line, "").value_or("");
  }
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
  return lines;
}

bool explains_exit_status(const Measurement& each) { return each.status >= Status::kNoGpu; }

// Where a name had a byte that is not UTF-8, any one will do.
std::string pattern_for(const std::string& name) {
  return boost::replace_all_copy(escape_pattern(name), "\uFFFD", ".{1,3}");
}

class ProgramLauncher final : public Launcher {
 public:
  explicit ProgramLauncher(Task task) : task_(std::move(task)) {}

  [[nodiscard]] Names flags_for(const Names& names) const override {
    Names escaped(names.size());
    std::ranges::transform(names, escaped.begin(), pattern_for);
    return {fmt::format("--benchmark_filter=^({})$", fmt::join(escaped, "|"))};
  }

  Launched launch(const std::optional<Names>& names) override {
    fs::remove(output_);
    Names flags = names ? flags_for(*names) : Names();
    flags.insert(flags.end(), {"--benchmark_out=" + output_, "--benchmark_out_format=json"});
    task_.await_idle_cards();
    Command command = task_.with(flags);
    // Unlike the flag, the variable yields to the user's flag, and no program refuses it.
    if (repetitions > 1 && command.setting(kRepetitionsVariable).empty())
      command.environment[kRepetitionsVariable] = std::to_string(repetitions);
    Child child(command);
    const auto [exit, words, silence] = await_rows(child, names.value_or(listed).size());
    Launched launched = read_output();
    launched.ending = words;
    const bool exited = exit && exit->signal == 0 && exit->code < kFirstSignalStatus;
    // For a filter that matches nothing, the stock main exits 0 with no rows, and bench exits 2.
    if (exited && !launched.began && (exit->code == 0 || exit->code == 2)) {
      launched.complete = true;
      return launched;
    }
    if (exited && !launched.began) launched.ending += ", and wrote nothing to " + output_;
    launched.sound = launched.complete && exited &&
                     (exit->code == 0 ||
                      std::ranges::any_of(launched.process.measurements, explains_exit_status));
    if (launched.sound) {
      task_.patience.healthy_silence =
          std::max(task_.patience.healthy_silence.value_or(silence), silence);
      launched.context[keys::kSilence] = fmt::format("{:.1f}", silence.count());
    }
    return launched;
  }

 private:
  // Some programs write all their rows at the end, as Google Benchmark does when it interleaves.
  [[nodiscard]] Child::Seconds wait_for_first_row(size_t benchmarks) const {
    const bool interleaves =
        std::ranges::any_of(task_.command.arguments, [](const std::string& argument) {
          return argument.starts_with("--benchmark_enable_random_interleaving");
        });
    return task_.patience.timeout *
           static_cast<double>(interleaves ? benchmarks : std::min(benchmarks, kMostTimeouts));
  }

  Ending await_rows(Child& child, size_t benchmarks) const {
    const Child::Seconds between_rows =
        std::max(task_.patience.timeout,
                 kSilenceOverHealthy * task_.patience.healthy_silence.value_or(Child::Seconds(0)));
    // The file grows with every benchmark. Printing is no sign of progress: a stuck loop can print.
    std::error_code missing;
    const auto size = [&] { return fs::file_size(output_, missing); };
    const auto extend = [&] {
      const Child::Seconds limit = wait_for_first_row(benchmarks);
      if (task_.patience.healthy_silence || limit <= between_rows || !read_output().rows.empty())
        return between_rows;
      fmt::print(stderr, "No result yet from {}; it may write late, so it gets {:g} s\n",
                 printable(task_.command.arguments[0]), limit.count());
      return limit;
    };
    const auto how_far = [&] {
      const size_t done = read_output().process.measurements.size();
      return done == 0 ? last_words(child)
                       : fmt::format("{} of {}", done, counted(benchmarks, "benchmark"));
    };
    return await(child, between_rows, {size, extend, how_far});
  }

  // As much as was written.
  [[nodiscard]] Launched read_output() const {
    std::error_code missing;
    Launched written{.began = fs::file_size(output_, missing) > 0 && !missing, .complete = false};
    if (!written.began) return written;
    const auto documents = find_json_documents(read_text(output_, kMostFileBytes), output_);
    if (documents.empty()) return written;
    const Json json = Json::parse(documents[0].text, nullptr, false);
    if (!json.is_object() || !json.value(keys::kRows, Json()).is_array()) return written;
    written.take(json, task_);
    // What it did not reach is run again, so the process itself lacks nothing.
    written.complete = std::exchange(written.process.finished, true) && !documents[0].truncated;
    return written;
  }

  Task task_;
  TemporaryFolder folder_;
  std::string output_ = folder_.path() / "results.json";
};

}  // namespace

std::string last_words(const Child& child) {
  const std::string said = child.last_error_line();
  return to_utf8(said.empty() ? last_line(child.output()) : said);
}

Ending await(Child& child, Child::Seconds limit, const Watching& watching) {
  constexpr std::chrono::seconds kBetweenReports(10);
  const auto& [progress, extend, how_far] = watching;
  auto next_report = kBetweenReports;
  child.close_input();
  Ending ending;
  Child::Seconds allowed = limit;
  auto since = SteadyClock::now();
  for (uint64_t reached = 0; !ending.exit;) {
    ending.exit = child.wait(std::chrono::milliseconds(50));
    throw_if_interrupted();
    if (how_far && !ending.exit && SteadyClock::now() - child.started() >= next_report) {
      const std::string words = how_far();
      fmt::print(stderr, "  after {} s: {}\n", next_report.count(),
                 words.empty() ? "still running" : printable(words));
      next_report += kBetweenReports;
    }
    const Child::Seconds silence = SteadyClock::now() - since;
    ending.silence = std::max(ending.silence, silence);
    if (const uint64_t now = progress ? progress() : 0; std::exchange(reached, now) != now) {
      since = SteadyClock::now();
      allowed = limit;
    } else if (!ending.exit && silence > allowed) {
      if (extend && allowed == limit) allowed = extend();
      if (silence > allowed)
        return {.words = fmt::format("the program hung for {:.4g} s (--timeout)", allowed.count())};
    }
  }
  const std::string said = last_words(child);
  ending.words = fmt::format("the program {}{}", ending.exit->describe(),
                             said.empty() ? "" : fmt::format(" after \"{}\"", said));
  return ending;
}

Command Task::with(const Names& flags) const {
  Command longer = command;
  longer.arguments.insert(longer.arguments.end(), flags.begin(), flags.end());
  return longer;
}

void Task::await_idle_cards() const { wait_for_idle_cards(command, patience.for_idle_cards); }

void Launched::take(const Json& results, const Task& of) {
  if (results.value(keys::kContext, Json()).is_object()) context = results[keys::kContext];
  rows = results[keys::kRows];
  const std::string source = "the results of " + of.command.arguments[0];
  process = processes_in({dump(results)}, source, of.reading).at(0);
}

void throw_if_interrupted() {
  if (interrupted != 0) throw Interrupted();
}

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a signal that was ignored stays so.
    if (std::signal(signal, [](int /*signal*/) { interrupted = 1; }) == SIG_IGN && signal == SIGHUP)
      std::signal(signal, SIG_IGN);
  }
}

std::unique_ptr<Launcher> make_launcher(const Task& task) {
  for (const std::string& argument : task.command.arguments) {
    if (argument.starts_with("--benchmark_out"))
      throw InputError("leave out " + argument + ": warpwatch collects the results itself");
  }
  Child child(task.with({"--benchmark_list_tests=true"}));
  const Ending ending = await(child, task.patience.timeout);
  auto launcher = std::make_unique<ProgramLauncher>(task);
  if (!ending.exit || ending.exit->signal != 0) {
    launcher->trouble = ending.words + " before its first benchmark";
    return launcher;
  }
  if (!ending.is_good() && is_nvbench(child)) return make_nvbench_launcher(task);
  launcher->listed = names_in(child.output());
  if (ending.is_good() && !launcher->listed.empty()) return launcher;
  if (child.errors().find("error: unrecognized arguments: --benchmark_list_tests") !=
      std::string::npos) {
    throw InputError(
        task.command.arguments[0] +
        " does not know --benchmark_list_tests: pytest needs warpwatch installed in its own "
        "Python, as \"python -m pytest\" makes sure, and any other script needs --trace");
  }
  throw InputError(task.command.arguments[0] + " lists no benchmarks: " + ending.words);
}

std::vector<Names> split_for_filters(const Names& names) {
  std::vector<Names> groups;
  size_t bytes = 0;
  for (const std::string& name : names) {
    const size_t size = pattern_for(name).size() + 1;
    if (groups.empty() || bytes + size > kMostFilterBytes) {
      groups.emplace_back();
      bytes = 0;
    }
    groups.back().push_back(name);
    bytes += size;
  }
  return groups;
}

}  // namespace warpwatch
