#include "command/running/gate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "command/explain/cause.h"
#include "command/formats/reader.h"
#include "command/running/library_paths.h"
#include "command/running/profiler.h"
#include "schema/trace.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFilterFlag = "--benchmark_filter=";

bool is_recorded(const GateSide& side) {
  if (!side.folder.empty()) return false;
  const fs::path path = side.program;
  std::error_code ignored;
  const bool one_word = fs::exists(path, ignored) || path.string().find(' ') == std::string::npos;
  return path == "-" || fs::is_directory(path, ignored) ||
         (path.extension() == ".json" && one_word) ||
         (fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) != 0);
}

// The whole text is the program if such a file exists; otherwise it is a program and its arguments.
std::vector<std::string> words_of(const GateSide& side) {
  std::error_code ignored;
  std::vector<std::string> words = fs::exists(fs::path(side.folder) / side.program, ignored)
                                       ? std::vector{side.program}
                                       : split_words(side.program);
  if (words.empty())
    throw InputError(
        fmt::format("'{}' is no command: it is empty, or leaves a quote open", side.program));
  return words;
}

// As the side's own shell would find it, but that "bench" means the one there if there is one.
std::string path_of(const std::string& program, const GateSide& side) {
  const fs::path folder = side.folder.empty() ? fs::path() : fs::absolute(side.folder);
  if (program.find('/') != std::string::npos) return folder / program;
  Names places =
      side.environment.contains("PATH") ? split(side.environment.at("PATH"), ':') : Names();
  places.insert(places.begin(), ".");
  for (std::error_code ignored; const std::string& place : places) {
    if (fs::is_regular_file(folder / place / program, ignored)) return folder / place / program;
  }
  return program;
}

Side recorded_base(const GateOptions& options, Patience& patience) {
  if (!options.base.environment.empty())
    throw InputError("--base-env needs a program, and --base is a recorded run");
  Run run = read_run(options.base.program, {options.judging.metric});
  Pattern filter;
  for (const std::string& flag : options.flags) {
    if (flag.starts_with(kFilterFlag)) filter = Pattern::filter(flag.substr(kFilterFlag.size()));
  }
  for (Process& process : run.processes) {
    std::erase_if(process.measurements, [&](const Measurement& each) {
      return each.name != kWholeProgram && !filter.matches(each.listed_name());
    });
    if (const auto silence = parse_number(process.setting(keys::kSilence))) {
      patience.healthy_silence =
          std::max(patience.healthy_silence, std::optional(Child::Seconds(*silence)));
    }
  }
  return Side(std::move(run));
}

Command command_of(const GateOptions& options, const GateSide& side) {
  Command command{side.program.empty() ? Names() : words_of(side), side.environment, side.folder};
  command.arguments.insert(command.arguments.end(), options.flags.begin(), options.flags.end());
  command.arguments[0] = path_of(command.arguments[0], side);
  return command;
}

Side program_side(const GateOptions& options, const GateSide& side, Patience& patience,
                  const fs::path& file) {
  std::string label =
      side.program.empty() ? fmt::to_string(fmt::join(options.flags, " ")) : side.program;
  if (!side.folder.empty()) label += " in " + side.folder;
  for (const auto& [name, value] : side.environment)
    label += fmt::format(" with {}={}", name, value);
  if (!side.label.empty()) label = side.label;
  const Task task{command_of(options, side), patience, {options.judging.metric}};
  return {label, make_launcher(task, options.tracing), options.judging, file};
}

// The verdict stands whatever becomes of this.
void try_autotuning(const GateOptions& options, const Run& head, Patience& patience,
                    Comparison& comparison) {
  constexpr size_t kMostTried = 16;
  Names names = wanted_autotunings(comparison);
  if (names.empty() || head.settings(keys::kResultsFormat).empty()) return;
  names.resize(std::min(names.size(), kMostTried));
  fmt::print(stderr, "Autotuning what got slower on another kernel\n");
  try {
    const TemporaryFolder folder;
    replace_file(folder.path() / "cases.txt", fmt::to_string(fmt::join(names, "\n")));
    Command command = command_of(options, options.head);
    command.arguments.push_back("--cases=" + (folder.path() / "cases.txt").string());
    explain_autotuning({.processes = {make_launcher({command, patience})->launch(names).process}},
                       comparison);
  } catch (const InputError& error) {
    comparison.warnings.push_back(fmt::format("autotuning could not be tried: {}", error.what()));
  }
}

// The verdict stands whatever becomes of this too.
void try_counters(const GateOptions& options, const Side& base, const Side& head,
                  Comparison& comparison) {
  constexpr int kMostTried = 4;
  constexpr Child::Seconds kMostTime{19};
  const auto start = std::chrono::steady_clock::now();
  for (int tried = 0; Judged & each : comparison.benchmarks) {
    if (!each.fails || !each.suspect) continue;
    const Child::Seconds spent = std::chrono::steady_clock::now() - start;
    if (tried == kMostTried || spent * (tried + 1) > kMostTime * std::max(tried, 1)) return;
    ++tried;
    const auto wanted = [&](const GateSide& how, const Side& side, const std::string& listed,
                            const KernelLaunch& kernel) {
      Command command = command_of(options, how);
      std::ranges::move(side.launcher().flags_for({listed}), std::back_inserter(command.arguments));
      const auto regions = side.results().settings(keys::kTraceRegion);
      return ProfiledLaunch{command, kernel, each.suspect->launches,
                            regions.contains(kProfilerRegion)};
    };
    const Profiled profiled =
        profile_launches({wanted(options.base, base, each.listed_in_base, each.suspect->before),
                          wanted(options.head, head, each.listed_in_changed, each.suspect->after)},
                         kMostTime - spent);
    if (profiled.is_refused) {
      comparison.warnings.emplace_back(
          "the GPU's counters could say more of the cause, but are refused: run as root or with "
          "CAP_SYS_ADMIN, or load "
          "the driver with NVreg_RestrictProfilingToAdminUsers=0");
    }
    if (profiled.is_refused || profiled.counters.empty()) return;
    explain_counters(profiled.counters[0], profiled.counters[1], each);
  }
}

std::string reproduction(const GateOptions& options, const Side& head,
                         const Comparison& comparison) {
  const Judged& worst = comparison.benchmarks.front();
  if (!worst.fails && !worst.open && worst.verdict != Verdict::kSlower) return "";
  std::vector<std::string> words{"warpwatch", "gate"};
  words.insert(words.end(), options.typed.begin(), options.typed.end());
  words.emplace_back("--");
  // Narrowed only if the base has it too: a filter that matches nothing is an error. And only if
  // the other benchmarks play no part.
  const bool narrow = worst.name != kWholeProgram && !worst.base_values.empty() &&
                      !worst.reasons.has(why::kDependsOnOrder) && !is_recorded(options.base);
  std::ranges::copy_if(options.flags, std::back_inserter(words), [&](const std::string& flag) {
    return !narrow || !flag.starts_with(kFilterFlag);
  });
  std::set<std::string> names{worst.listed_in_base, worst.listed_in_changed};
  names.erase("");
  if (narrow)
    std::ranges::copy(head.launcher().flags_for({names.begin(), names.end()}),
                      std::back_inserter(words));
  return shell_line(words);
}

void create_results_folder(const GateOptions& options, const fs::path& head_file) {
  std::error_code error;
  if (fs::equivalent(options.base.program, head_file, error) ||
      fs::equivalent(options.base.program, options.results, error)) {
    throw InputError(
        fmt::format("--results={} would write over the recorded base", options.results.string()));
  }
  create_folder(options.results);
  require_writable(head_file);
}

}  // namespace

Comparison gate(const GateOptions& options) {
  for (const GateSide* side : {&options.base, &options.head})
    require_libraries_exist({.environment = side->environment, .folder = side->folder});
  const fs::path head_file = options.results / "head.json";
  Patience patience = options.patience;
  Side base = is_recorded(options.base)
                  ? recorded_base(options, patience)
                  : program_side(options, options.base, patience, options.results / "base.json");
  Side head = program_side(options, options.head, patience, head_file);
  create_results_folder(options, head_file);
  Comparison comparison = run_rounds(base, head, options.judging, options.schedule);
  if (options.digs_deeper && options.reads_counters && !base.is_recorded())
    try_counters(options, base, head, comparison);
  if (options.digs_deeper) try_autotuning(options, head.results(), patience, comparison);
  comparison.results_folder = options.results;
  comparison.reproduce = reproduction(options, head, comparison);
  return comparison;
}

}  // namespace warpwatch
