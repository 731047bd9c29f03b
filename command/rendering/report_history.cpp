#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "command/explain/environment.h"
#include "command/explain/wording.h"
#include "command/history/history.h"
#include "command/rendering/report.h"
#include "support/input_error.h"
#include "support/json.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr size_t kMostFindings = 20;

using Ranked = std::multimap<double, std::string, std::greater<>>;

std::string changes_between(const Run& earlier, const Run& later) {
  std::vector<std::string> changes;
  for (const auto& [key, base, changed] : environment_changes(earlier, later))
    changes.push_back(fmt::format("{} {} to {}", key, base, changed));
  return fmt::to_string(fmt::join(changes, "; "));
}

void append_first(const Ranked& ranked, const char* what, std::vector<std::string>& findings) {
  for (size_t shown = 0; const auto& [rank, text] : ranked) {
    if (++shown <= kMostFindings) findings.push_back(text);
  }
  if (ranked.size() > kMostFindings)
    findings.push_back(fmt::format("{}: {} more left out here; the page has them all.", what,
                                   ranked.size() - kMostFindings));
}

// Empty unless the runs name two commits. What was stored is quoted anew, as a file may be
// anyone's.
std::string bisect_command(const Run& earlier, const Run& later, const Limits& limits) {
  static const Pattern uncommitted(kUncommitted);
  const auto commit_of = [](const Run& run) {
    const auto commits = run.settings(keys::kCommit);
    return commits.size() == 1
               ? uncommitted.replace(*commits.begin(), "").value_or(*commits.begin())
               : "";
  };
  std::vector<std::string> words{"warpwatch", "bisect", commit_of(earlier), commit_of(later)};
  static const Pattern revision("^[0-9A-Za-z][^ ]*$");
  if (!revision.matches(words[2]) || !revision.matches(words[3]) || words[2] == words[3]) return "";
  if (limits.threshold != Limits().threshold)
    words.push_back(fmt::format("--threshold={:g}", 100 * limits.threshold));
  const auto commands = later.settings(keys::kCommand);
  std::ranges::copy(commands.empty()
                        ? std::vector<std::string>{"--", program_in(later.processes[0].context)}
                        : split_words(*commands.begin()),
                    std::back_inserter(words));
  return shell_line(words);
}

// The page's rows, and what the findings say of them.
struct HistoryRows {
  Json runs = Json::array();  // Track after track.
  std::string rows;
  Ranked moves, lapses, unproven;
  std::set<std::string> bisections;
  std::vector<Blindness> blind;
  size_t benchmarks = 0, shifted = 0;
  bool has_times = false, hosts_vary = false;

  void add(const Track& track, const JudgeOptions& options) {
    for (const BenchmarkHistory& history : judge_history(track, options)) add(history, track);
    std::set<std::string> places;
    for (const Run* previous = track.runs.data(); const Run& run : track.runs) {
      runs.push_back({{"label", run.label},
                      {"date", environment_of(run)[keys::kDate]},
                      {"changes", changes_between(*std::exchange(previous, &run), run)}});
      if (run.settings(keys::kGpuUuid).empty()) places.merge(run.settings(keys::kHostName));
    }
    hosts_vary |= places.size() > 1;
  }

  void add(const BenchmarkHistory& history, const Track& track) {
    const std::string name = history.name + (track.label.empty() ? "" : " [" + track.label + "]");
    Json row{{"name", name},
             {"first_run", runs.size()},
             {"values", history.values},
             {"shifts", Json::array()},
             {"failed_runs", history.failed_runs},
             {"could_miss", history.could_miss}};
    const char* by_policy = history.limits.warn_only ? " It only warns, by the policy." : "";
    for (size_t level = 0; const auto& [run, ratio, gradual, alone] : history.shifts) {
      size_t before = gradual ? level : run - 1;
      while (before > 0 && std::isnan(history.values[before])) --before;
      level = run;
      if (ratio > 1)
        bisections.insert(bisect_command(track.runs[before], track.runs[run], history.limits));
      row["shifts"].push_back(
          {{"run", run}, {"ratio", ratio}, {"gradual", gradual}, {"last_run_alone", alone}});
      moves.emplace(
          std::abs(std::log(ratio)),
          fmt::format("{} {} by {} {} {}.{}{}", name, gradual ? "crept" : "shifted",
                      format_change(ratio), gradual ? "up to" : "at", track.runs[run].label,
                      alone ? " That rests on the last run alone." : "", by_policy));
    }
    if (const auto& lapse = history.lapse) {
      const std::string text =
          fmt::format("has {} for {}, since {}: {}", lapse->failed ? "failed" : "not run",
                      counted(track.runs.size() - lapse->since, "run"),
                      track.runs[lapse->since].label, lapse->reason);
      row["lapse"] = text;
      lapses.emplace(lapse->failed ? 1 : 0, fmt::format("{} {}.{}", name, text, by_policy));
    }
    if (history.unproven > 0) unproven.emplace(history.unproven, name);
    if (history.could_miss > 0) blind.push_back({name, history.could_miss});
    ++benchmarks;
    if (!history.shifts.empty()) ++shifted;
    has_times |=
        history.lapse || !history.failed_runs.empty() ||
        std::ranges::any_of(history.values, [](double value) { return !std::isnan(value); });
    append_row(rows, row);
  }
};

}  // namespace

Report report_history(const Tracks& tracks, size_t files, const JudgeOptions& options) {
  HistoryRows found;
  for (const Track& track : tracks.all) found.add(track, options);
  if (!found.has_times)
    throw InputError(tracks.all[0].runs[0].label + ": no benchmark has a real_time");
  const size_t failing = found.lapses.count(1);
  std::vector<std::string> findings;
  if (tracks.has_history()) {
    findings.push_back(fmt::format(
        "{} of {} can be shown to have moved over {} runs{}.", found.shifted,
        counted(found.benchmarks, "benchmark"), files,
        failing > 0 ? fmt::format(", and {} {} now", failing, failing == 1 ? "fails" : "fail")
                    : ""));
  }
  if (tracks.machines_differ) {
    findings.emplace_back(
        "The machines differ, so their times are no history of one another: each has its own "
        "series. Use compare or fleet to set them side by side.");
  }
  if (found.hosts_vary)
    findings.emplace_back(
        "The hosts' names differ, but not their hardware, so they are taken for one machine.");
  append_first(found.lapses, "Failures and gaps", findings);
  append_first(found.moves, "Smaller shifts", findings);
  found.bisections.erase("");
  for (const std::string& command : found.bisections | std::views::take(kMostFindings))
    findings.push_back("To find the commit, with --build=COMMAND if it needs one: " + command);
  if (const auto worst = found.unproven.begin(); worst != found.unproven.end()) {
    findings.push_back(fmt::format(
        "The last run looks slower in {}, which noise could explain; most in {}, by {}.",
        counted(found.unproven.size(), "benchmark"), worst->second, format_change(worst->first)));
  }
  if (!found.blind.empty()) findings.push_back(could_have_missed(found.blind, options.metric));
  const Json head{{"files", files}, {"runs", found.runs}, {"findings", findings}};
  return {page("history", with_rows(head, "benchmarks", found.rows)), findings};
}

}  // namespace warpwatch
