#include "command/running/launcher.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "command/formats/benchmark_json.h"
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

volatile std::sig_atomic_t interrupted = 0;

// "srun --label" puts the task's number before every line.
void strip_task_labels(std::vector<std::string>& lines) {
  const Pattern label("^ *[0-9]+: ");
  if (!std::ranges::all_of(lines, [&](const std::string& line) { return label.matches(line); }))
    return;
  for (std::string& line : lines) line = label.replace(line, "").value_or("");
}

std::vector<std::string> names_in(const std::string& listing) {
  std::vector<std::string> lines = split(to_utf8(listing), '\n');
  // A terminal, as "docker run -t" gives, ends lines with "\r\n".
  for (std::string& line : lines) line.erase(line.find_last_not_of('\r') + 1);
  std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
  strip_task_labels(lines);
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
  return lines;
}

bool explains_exit_status(const Measurement& each) { return each.status >= Status::kNoGpu; }

class ProgramLauncher final : public Launcher {
 public:
  ProgramLauncher(Command command, Patience& patience, ReadOptions reading)
      : command_(std::move(command)), patience_(patience), reading_(std::move(reading)) {}

  [[nodiscard]] std::vector<std::string> flags_for(
      const std::vector<std::string>& names) const override {
    return {filter_flag(names)};
  }

  Listing list() override {
    Command listing = command_;
    listing.arguments.emplace_back("--benchmark_list_tests=true");
    Child child(listing);
    const Wait wait = await(child, patience_.timeout, patience_.timeout);
    if (!wait.exit || wait.exit->signal != 0)
      return {.trouble =
                  describe_ending(child, wait.exit, wait.limit) + " before its first benchmark"};
    if (!wait.exit->succeeded() && is_nvbench(child))
      return {.successor = make_nvbench_launcher(command_, patience_, reading_)};
    Listing listed{names_in(child.output())};
    listed_ = listed.names.size();
    if (wait.exit->succeeded() && listed_ > 0) return listed;
    throw InputError(fmt::format("{} lists no benchmarks: {}", command_.arguments[0],
                                 describe_ending(child, wait.exit, wait.limit)));
  }

  Launched launch(const std::optional<std::vector<std::string>>& names) override {
    fs::remove(output());
    Command command = command_;
    if (names) command.arguments.push_back(filter_flag(*names));
    command.arguments.insert(command.arguments.end(), {"--benchmark_out=" + output().string(),
                                                       "--benchmark_out_format=json"});
    Child child(command);
    const Child::Seconds between_rows =
        std::max(patience_.timeout,
                 kSilenceOverHealthy * patience_.healthy_silence.value_or(Child::Seconds(0)));
    const Wait wait =
        await(child, between_rows,
              patience_.healthy_silence ? between_rows
                                        : wait_for_first_row(names ? names->size() : listed_));
    Launched launched = read_output();
    launched.ending = describe_ending(child, wait.exit, wait.limit);
    const bool exited = wait.exit && wait.exit->signal == 0 && wait.exit->code < kFirstSignalStatus;
    // For a filter that matches nothing, the stock main exits 0 with no rows, and bench exits 2.
    if (exited && !launched.began && (wait.exit->code == 0 || wait.exit->code == 2)) {
      launched.complete = true;
      return launched;
    }
    if (exited && !launched.began)
      launched.ending += fmt::format(", and wrote nothing to {}", output().string());
    launched.sound = launched.complete && exited &&
                     (wait.exit->code == 0 ||
                      std::ranges::any_of(launched.process.measurements, explains_exit_status));
    if (launched.sound) {
      patience_.healthy_silence =
          std::max(patience_.healthy_silence.value_or(wait.silence), wait.silence);
      launched.context[keys::kSilence] = fmt::format("{:.1f}", wait.silence.count());
    }
    return launched;
  }

 private:
  struct Wait {
    std::optional<Exit> exit;   // Empty if it hung.
    Child::Seconds silence{0};  // The longest time without a new result.
    Child::Seconds limit{0};
  };

  [[nodiscard]] fs::path output() const { return folder_.path() / "results.json"; }

  // Some programs write all their rows at the end, as Google Benchmark does when it interleaves.
  [[nodiscard]] Child::Seconds wait_for_first_row(size_t benchmarks) const {
    const bool interleaves =
        std::ranges::any_of(command_.arguments, [](const std::string& argument) {
          return argument.starts_with("--benchmark_enable_random_interleaving");
        });
    return patience_.timeout *
           static_cast<double>(interleaves ? benchmarks : std::min(benchmarks, kMostTimeouts));
  }

  Wait await(Child& child, Child::Seconds between_rows, Child::Seconds for_first_row) const {
    child.close_input();
    Wait wait{.limit = between_rows};
    auto last_progress = SteadyClock::now();
    std::uintmax_t last_size = 0;
    while (true) {
      wait.exit = child.wait(std::chrono::milliseconds(50));
      throw_if_interrupted();
      const Child::Seconds silence = SteadyClock::now() - last_progress;
      wait.silence = std::max(wait.silence, silence);
      if (wait.exit) return wait;
      // The file grows with every benchmark. Printing is no sign of progress: a stuck loop can
      // print.
      std::error_code missing;
      const auto size = fs::file_size(output(), missing);
      if (std::exchange(last_size, size) != size) {
        last_progress = SteadyClock::now();
        wait.limit = between_rows;
      } else if (silence > wait.limit) {
        if (wait.limit >= for_first_row || !read_output().rows.empty()) return wait;
        wait.limit = for_first_row;
        fmt::print(stderr, "No result yet from {}; it may write late, so it gets {:g} s\n",
                   printable(command_.arguments[0]), wait.limit.count());
      }
    }
  }

  // As much as was written.
  [[nodiscard]] Launched read_output() const {
    std::error_code missing;
    Launched written{.began = fs::file_size(output(), missing) > 0 && !missing, .complete = false};
    if (!written.began) return written;
    const auto documents = find_json_documents(read_text(output(), kMostFileBytes), output());
    if (documents.empty()) return written;
    const Json json = Json::parse(documents[0].text, nullptr, false);
    if (!json.is_object() || !json.value(keys::kRows, Json()).is_array()) return written;
    if (json.value(keys::kContext, Json()).is_object()) written.context = json[keys::kContext];
    written.rows = json[keys::kRows];
    written.process =
        processes_in(documents[0], "the results of " + command_.arguments[0], reading_).at(0);
    // What it did not reach is run again, so the process itself lacks nothing.
    written.complete = std::exchange(written.process.finished, true) && !documents[0].truncated;
    return written;
  }

  Command command_;
  Patience& patience_;
  ReadOptions reading_;
  TemporaryFolder folder_;
  size_t listed_ = 0;
};

// Where a name had a byte that is not UTF-8, any one will do.
std::string pattern_for(const std::string& name) {
  constexpr std::string_view kBadByte = "\uFFFD";
  std::string pattern = escape_pattern(name);
  for (size_t at = pattern.find(kBadByte); at != std::string::npos;
       at = pattern.find(kBadByte, at)) {
    pattern.replace(at, kBadByte.size(), ".{1,3}");
  }
  return pattern;
}

}  // namespace

std::string describe_ending(const Child& child, const std::optional<Exit>& exit,
                            Child::Seconds limit) {
  if (!exit) return fmt::format("the program hung for {:.4g} s (--timeout)", limit.count());
  // Through a terminal, errors come on standard output.
  std::string words = child.last_error_line();
  if (words.empty()) words = last_line(child.output());
  return fmt::format("the program {}{}", exit->describe(),
                     words.empty() ? "" : fmt::format(" after \"{}\"", to_utf8(words)));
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

std::unique_ptr<Launcher> make_launcher(Command command, Patience& patience,
                                        const ReadOptions& reading) {
  for (const std::string& argument : command.arguments) {
    if (argument.starts_with("--benchmark_out")) {
      throw InputError(
          fmt::format("leave out {}: warpwatch collects the results itself", argument));
    }
  }
  return std::make_unique<ProgramLauncher>(std::move(command), patience, reading);
}

std::vector<std::vector<std::string>> split_for_filters(const std::vector<std::string>& names) {
  std::vector<std::vector<std::string>> groups;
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

std::string filter_flag(const std::vector<std::string>& names) {
  std::vector<std::string> escaped(names.size());
  std::ranges::transform(names, escaped.begin(), pattern_for);
  return fmt::format("--benchmark_filter=^({})$", fmt::join(escaped, "|"));
}

}  // namespace warpwatch
