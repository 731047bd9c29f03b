#include "command/running/gate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <set>

#include "command/formats/reader.h"
#include "command/running/program.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

constexpr int kFirstRounds = 3;

bool is_recorded(const fs::path& path) {
  return path == "-" || fs::is_directory(path) || path.extension() == ".json" ||
         (fs::is_regular_file(path) && access(path.c_str(), X_OK) != 0);
}

// "bench" means the one here if there is one, as it does for a file.
std::string program_path(const std::string& name) {
  return name.find('/') == std::string::npos && fs::is_regular_file(name) ? "./" + name : name;
}

std::string last_filter(const std::vector<std::string>& flags) {
  constexpr std::string_view kFlag = "--benchmark_filter=";
  std::string filter;
  for (const std::string& flag : flags) {
    if (flag.starts_with(kFlag)) filter = flag.substr(kFlag.size());
  }
  return filter;
}

// A program and what it has measured so far, or a recorded run.
class Side {
 public:
  Side(const GateOptions& options, bool is_base)
      : options_(options), file_(options.results / (is_base ? "base.json" : "head.json")) {
    const GateSide& side = is_base ? options.base : options.head;
    run_.label = side.program;
    if (is_base && is_recorded(side.program)) {
      if (!side.environment.empty())
        throw InputError("--base-env needs a program, and --base is a recorded run");
      run_ = read_run(side.program, {options.judging.metric});
      const Pattern filter(last_filter(options.flags));
      for (Process& process : run_.processes) {
        std::erase_if(process.measurements,
                      [&](const Measurement& each) { return !filter.matches(each.name); });
      }
      return;
    }
    for (const auto& [name, value] : side.environment)
      run_.label += fmt::format(" with {}={}", name, value);
    Command command{{program_path(side.program)}, side.environment};
    command.arguments.insert(command.arguments.end(), options.flags.begin(), options.flags.end());
    program_ =
        std::make_unique<Program>(command, options.patience, ReadOptions{options.judging.metric});
  }

  // Of `wanted`, or if there is no such set yet of all that pass the filter. False after a crash.
  bool run_round(const std::optional<std::set<std::string>>& wanted) {
    if (!program_) return true;
    std::vector<std::string> names = program_->names();
    std::erase_if(names, [&](const std::string& name) {
      return program_->has_crashed(name) ||
             (wanted ? !wanted->contains(name) : !options_.judging.filter.matches(name));
    });
    const bool sound = names.size() == program_->names().size() ? program_->run_all(recording_)
                                                                : program_->run(names, recording_);
    replace_file(file_, recording_.text());
    const auto& recorded = recording_.processes();
    run_.processes.insert(run_.processes.end(), recorded.begin() + std::ssize(run_.processes),
                          recorded.end());
    return sound;
  }

  [[nodiscard]] const Run& results() const { return run_; }

  // Benchmarks that share a name are told apart by " #2", which the program does not know.
  [[nodiscard]] std::string listed_name(const std::string& name) const {
    const size_t mark = name.rfind(" #");
    const bool as_is = mark == std::string::npos || std::ranges::count(program_->names(), name) > 0;
    return as_is ? name : name.substr(0, mark);
  }

  [[nodiscard]] bool lists(const std::string& name) const {
    return std::ranges::count(program_->names(), name) > 0;
  }
  [[nodiscard]] const fs::path& file() const { return file_; }

 private:
  const GateOptions& options_;
  fs::path file_;
  std::unique_ptr<Program> program_;  // Null for a recorded run.
  Recording recording_;
  Run run_;
};

// Three processes can all fall on one peak of two-peaked noise, so a change must last a second
// look.
std::set<std::string> undecided(const Comparison& comparison, const Side& head, bool first_look) {
  std::set<std::string> names;
  for (const Judged& each : comparison.benchmarks) {
    const bool changed = each.verdict == Verdict::kSlower || each.verdict == Verdict::kFaster;
    const bool open = each.verdict == Verdict::kUnsure || (changed && first_look);
    if (open && !std::isnan(each.ratio)) names.insert(head.listed_name(each.name));
  }
  return names;
}

void require_gpu_results(const Run& run, const Pattern& filter) {
  for (const Process& process : run.processes) {
    for (const Measurement& each : process.measurements) {
      if (each.status != Status::kNoGpu || !filter.matches(each.name)) continue;
      throw InputError(fmt::format("cannot gate on {}, whose GPU benchmarks did not run: {}",
                                   run.label, each.message));
    }
  }
}

std::string reproduction(const GateOptions& options, const Comparison& comparison,
                         const Side& head) {
  const Judged& worst = comparison.benchmarks.front();
  if (!worst.fails && worst.verdict != Verdict::kSlower) return "";
  std::vector<std::string> words{"warpwatch", "gate", "--base=" + options.base.program,
                                 "--head=" + options.head.program};
  for (const auto& [name, value] : options.base.environment)
    words.push_back(fmt::format("--base-env={}={}", name, value));
  for (const auto& [name, value] : options.head.environment)
    words.push_back(fmt::format("--head-env={}={}", name, value));
  words.insert(words.end(), options.judging_flags.begin(), options.judging_flags.end());
  words.emplace_back("--");
  const std::string name = head.listed_name(worst.name);
  // Narrowed only if the base has it too: a filter that matches nothing is an error.
  const bool narrow = head.lists(name) && !worst.base_values.empty();
  std::ranges::copy_if(options.flags, std::back_inserter(words), [&](const std::string& flag) {
    return !narrow || !flag.starts_with("--benchmark_filter=");
  });
  if (narrow) words.push_back(filter_flag({name}));
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::to_string(fmt::join(words, " "));
}

void create_results_folder(const GateOptions& options, const Side& head) {
  std::error_code error;
  if (fs::equivalent(options.base.program, head.file(), error) ||
      fs::equivalent(options.base.program, options.results, error)) {
    throw InputError(
        fmt::format("--results={} would write over the recorded base", options.results.string()));
  }
  fs::create_directories(options.results, error);
  if (error)
    throw InputError(
        fmt::format("cannot create {}: {}", options.results.string(), error.message()));
  require_writable(head.file());
}

}  // namespace

std::vector<int> gate_looks(int most_rounds) {
  std::vector<int> looks;
  // Even after the first, so that the order is balanced.
  for (int rounds = kFirstRounds; rounds < most_rounds; rounds = (rounds * 3 / 2 + 2) / 2 * 2)
    looks.push_back(rounds);
  looks.push_back(most_rounds);
  return looks;
}

Comparison gate(const GateOptions& options) {
  Side base(options, true);
  Side head(options, false);
  create_results_folder(options, head);
  const std::vector<int> looks = gate_looks(options.most_rounds);
  JudgeOptions judging = options.judging;
  judging.looks = static_cast<int>(looks.size());
  judging.gating = true;
  judging.interleaved = !is_recorded(options.base.program);

  Comparison comparison;
  std::optional<std::set<std::string>> wanted;
  std::optional<std::chrono::steady_clock::time_point> first_look;
  const auto out_of_time = [&] {
    return first_look && std::chrono::steady_clock::now() - *first_look >= options.budget;
  };
  int round = 0;
  bool head_is_sound = true;
  for (const int look : looks) {
    for (; round < look && head_is_sound && !out_of_time(); ++round) {
      fmt::print(stderr, "Round {}: {}\n", round + 1,
                 wanted ? fmt::format("{} undecided", wanted->size()) : "every benchmark");
      if (base_goes_first(round)) base.run_round(wanted);
      head_is_sound = head.run_round(wanted);
      if (!base_goes_first(round)) base.run_round(wanted);
      if (round == 0) require_gpu_results(base.results(), judging.filter);
    }
    comparison = judge(base.results(), head.results(), judging);
    wanted = undecided(comparison, head, !first_look);
    if (!first_look) first_look = std::chrono::steady_clock::now();
    if (wanted->empty() || !head_is_sound || out_of_time()) break;
  }
  comparison.results_folder = options.results;
  comparison.reproduce = reproduction(options, comparison, head);
  return comparison;
}

}  // namespace warpwatch
