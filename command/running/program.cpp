#include "command/running/program.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/input_error.h"

namespace warpwatch {
namespace {

// In one round. Each costs up to two waits for a hang.
constexpr size_t kMostRecoveries = 5;
constexpr const char* kObeyTheFilter =
    ". It has to obey --benchmark_filter, and a wrapper such as ssh has to quote its arguments";

}  // namespace

Program::Program(std::string label, std::unique_ptr<Launcher> launcher, Policy policy)
    : launcher_(std::move(launcher)), policy_(std::move(policy)) {
  recording_.run.label = std::move(label);
}

bool Program::run(const Round& round) {
  round_context_ = round.context;
  launcher_->repetitions = round.repetitions;
  recovering_ = false;
  counted_recoveries_ = 0;
  if (!launcher_->trouble.empty()) return recover({.trouble = launcher_->trouble, .began = false});
  Names wanted = round.names.empty() ? launcher_->listed : round.names;
  std::erase_if(wanted, [&](const std::string& name) { return is_left_out(name); });
  const bool is_whole = round.names.empty() && left_out_.empty();
  const bool sound = is_whole ? recover(attempt(wanted, false)) : run_filtered(wanted);
  account_for_passed_over();
  return sound;
}

bool Program::run_filtered(const Names& names) {
  bool sound = true;
  for (const Names& group : split_for_filters(names)) sound &= recover(attempt(group, true));
  return sound;
}

Program::Attempt Program::attempt(const Names& names, bool filtered) {
  Launched launched = launcher_->launch(filtered ? std::optional(names) : std::nullopt);
  Attempt made{launched.sound ? "" : launched.ending, launched.ending, launched.began,
               !launched.process.measurements.empty()};
  std::set<std::string> reached;
  for (const Measurement& each : launched.process.measurements) reached.insert(each.listed_name());
  if (launched.sound || !launched.complete) {
    std::ranges::copy_if(names, std::back_inserter(made.not_reached),
                         [&](const std::string& name) { return !reached.contains(name); });
  }
  if (launched.sound && reached.empty()) {
    made.began = false;
    passed_over_.insert(names.begin(), names.end());
  }
  reported_.merge(reached);
  if (!launched.process.measurements.empty()) add_process(std::move(launched));
  require_results(names, made, filtered);
  return made;
}

// A listed line that has never had a result may be a line of the log, so it alone is no error.
void Program::require_results(const Names& asked, const Attempt& made, bool filtered) const {
  if (!made.trouble.empty()) return;
  const auto lost = std::ranges::find_if(
      made.not_reached, [&](const std::string& name) { return reported_.contains(name); });
  const bool only_log_lines = filtered && recovering_;
  if (lost == made.not_reached.end() && (made.began || only_log_lines)) return;
  if (!filtered && !made.began) {
    throw InputError(
        fmt::format("{} wrote no results: {}. It has to write the file that --benchmark_out names; "
                    "if it runs elsewhere, set TMPDIR to a folder that both places see",
                    recording_.run.label, made.ending));
  }
  throw InputError(fmt::format("{} did not run {}: {}{}", recording_.run.label,
                               lost == made.not_reached.end() ? asked.at(0) : *lost, made.ending,
                               filtered ? kObeyTheFilter : ""));
}

// A line of the log among the listed names selects nothing, and is passed over.
std::optional<std::pair<std::string, Program::Attempt>> Program::try_first_alone(Names& names) {
  while (!names.empty()) {
    const std::string name = names.front();
    names.erase(names.begin());
    const Attempt alone = attempt({name}, true);
    if (alone.began || !alone.trouble.empty()) return std::pair(name, alone);
  }
  return std::nullopt;
}

// Lines that selected nothing are of the log only if a filter with them in it can select a
// benchmark. Otherwise a wrapper has garbled it, and they never had their turn.
void Program::account_for_passed_over() {
  if (reported_.empty()) return;
  for (const Names& group : split_for_filters({passed_over_.begin(), passed_over_.end()})) {
    Names with_a_benchmark = group;
    with_a_benchmark.push_back(*reported_.begin());
    const Launched launched = launcher_->launch(with_a_benchmark);
    if (launched.sound && launched.process.measurements.empty())
      add_failures(group, kNotReached + launched.ending + kObeyTheFilter);
  }
  passed_over_.clear();
}

// The first benchmark that was not reached is the suspect, and is tried alone to make sure.
bool Program::recover(Attempt failed) {
  if (failed.trouble.empty()) return true;
  Names& rest = failed.not_reached;
  const bool tolerated = !rest.empty() && policy_.limits_for(rest.front()).warn_only;
  if (!failed.began || (!rest.empty() && !tolerated && counted_recoveries_ >= kMostRecoveries)) {
    if (!failed.began) add_failures({kWholeProgram}, failed.trouble);
    // Those that have a result from another round are accounted for by it.
    if (!failed.began)
      std::erase_if(rest, [&](const std::string& name) { return reported_.contains(name); });
    if (!rest.empty()) add_failures(rest, kNotReached + failed.trouble);
    return false;
  }
  recovering_ = true;
  const auto suspect = try_first_alone(rest);
  if (!suspect) {
    add_failures({kWholeProgram}, failed.trouble);
    return false;
  }
  const auto& [name, alone] = *suspect;
  if (!tolerated) ++counted_recoveries_;
  const bool rest_is_sound = run_filtered(rest);
  if (!alone.began) {
    add_failures({kWholeProgram}, alone.trouble);
    add_failures({name}, kNotReached + alone.trouble);
  } else if (!alone.trouble.empty()) {
    left_out_.insert(name);
    // Two processes, so that it does not read as one unlucky crash.
    add_failures({name}, alone.trouble);
    add_failures({name}, failed.trouble);
  } else if (rest_is_sound || failed.had_rows) {
    // Otherwise the program may just write late, and the trouble lie with one of the rest.
    if (!blamed_.insert(name).second) left_out_.insert(name);
    add_failures({name}, failed.trouble + " at this benchmark, which passes alone");
  }
  return false;
}

void Program::add_process(Launched launched) {
  for (const auto& [key, value] : round_context_) {
    if (launched.process.context.emplace(key, value).second) launched.context[key] = value;
  }
  launched.process.mark_round();
  recording_.add_process(launched.context, launched.rows, std::move(launched.process));
}

void Program::add_failures(const Names& names, const std::string& message) {
  Launched failures;
  for (const std::string& name : names) {
    failures.process.measurements.push_back({name, parse_name(name), Status::kFailed, message});
    failures.rows.push_back({{keys::kName, name},
                             {keys::kRunName, name},
                             {keys::kRunType, kIterationRow},
                             {keys::kErrorOccurred, true},
                             {keys::kErrorMessage, message},
                             {keys::kIterations, 0},
                             {keys::kRealTime, 0},
                             {keys::kCpuTime, 0},
                             {keys::kTimeUnit, "ns"}});
  }
  add_process(std::move(failures));
}

}  // namespace warpwatch
