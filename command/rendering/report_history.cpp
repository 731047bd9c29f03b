#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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

std::string changes_between(const Run& earlier, const Run& later) {
  std::vector<std::string> changes;
  for (const auto& [key, base, changed] : environment_changes(earlier, later))
    changes.push_back(fmt::format("{} {} to {}", key, base, changed));
  return fmt::to_string(fmt::join(changes, "; "));
}

bool rests_on_last_run(const Shift& shift, const BenchmarkHistory& history) {
  return !shift.gradual &&
         std::none_of(history.values.begin() + static_cast<ptrdiff_t>(shift.run) + 1,
                      history.values.end(), [](double value) { return value > 0; });
}

class HistoryReport {
 public:
  explicit HistoryReport(const std::vector<Run>& runs) {
    for (const Run& run : runs)
      runs_.push_back(
          {{"label", run.label}, {"date", environment_of(run)[keys::kDate]}, {"changes", ""}});
  }

  void add(const Track& track, const JudgeOptions& options) {
    const Run* previous = nullptr;
    size_t count = 0;
    for (size_t i = 0; i < track.runs.size(); ++i) {
      if (track.runs[i].processes.empty()) continue;
      if (previous != nullptr) runs_[i]["changes"] = changes_between(*previous, track.runs[i]);
      previous = &track.runs[i];
      ++count;
    }
    ++tracks_;
    if (count == 1) ++lone_tracks_;
    for (const BenchmarkHistory& history : judge_history(track, options)) add(history);
  }

  Report finish(double threshold) {
    if (!has_times_) throw InputError(label(0) + ": no benchmark has a real_time");
    std::vector<std::string> findings{fmt::format(
        "{} of {} moved by more than {} over {} runs{}.", shifted_,
        counted(benchmarks_, "benchmark"),
        std::isnan(threshold) ? "their threshold" : fmt::format("{:g}%", threshold * 100),
        runs_.size(),
        failing_ > 0 ? fmt::format(", and {} {} now", failing_, failing_ == 1 ? "fails" : "fail")
                     : "")};
    if (tracks_ > 1) {
      findings.push_back(fmt::format(
          "The runs are of {} cards or programs, and each has its own series.{}", tracks_,
          lone_tracks_ > 0
              ? fmt::format(
                    " {} of them ran only once; warpwatch fleet compares cards with each other.",
                    lone_tracks_)
              : ""));
    }
    append_first(lapses_, "Failures and gaps", findings);
    append_first(moves_, "Smaller shifts", findings);
    return {
        page("history", with_rows({{"runs", runs_}, {"findings", findings}}, "benchmarks", rows_)),
        findings};
  }

 private:
  using Ranked = std::multimap<double, std::string, std::greater<>>;

  [[nodiscard]] std::string label(size_t run) const { return runs_[run]["label"]; }

  static void append_first(const Ranked& ranked, const char* what,
                           std::vector<std::string>& findings) {
    for (size_t shown = 0; const auto& [rank, text] : ranked) {
      if (++shown <= kMostFindings) findings.push_back(text);
    }
    if (ranked.size() > kMostFindings)
      findings.push_back(fmt::format("{}: {} more left out here; the page has them all.", what,
                                     ranked.size() - kMostFindings));
  }

  void add(const BenchmarkHistory& history) {
    Json row{{"name", history.name},
             {"values", history.values},
             {"shifts", Json::array()},
             {"failed_runs", history.failed_runs}};
    const char* by_policy = history.warn_only ? " It only warns, by the policy." : "";
    for (const Shift& shift : history.shifts) {
      const bool alone = rests_on_last_run(shift, history);
      row["shifts"].push_back({{"run", shift.run},
                               {"ratio", shift.ratio},
                               {"gradual", shift.gradual},
                               {"last_run_alone", alone}});
      moves_.emplace(
          std::abs(std::log(shift.ratio)),
          fmt::format("{} {} by {}{} {}.{}{}", history.name, shift.gradual ? "crept" : "shifted",
                      format_change(shift.ratio),
                      shift.gradual ? ", passing the threshold at" : " at", label(shift.run),
                      alone ? " That rests on the last run alone." : "", by_policy));
    }
    if (const auto& lapse = history.lapse) {
      const std::string text =
          fmt::format("has {} for {}, since {}: {}", lapse->failed ? "failed" : "not run",
                      counted(lapse->runs, "run"), label(lapse->since), lapse->reason);
      row["lapse"] = text;
      lapses_.emplace(lapse->failed ? 1 : 0,
                      fmt::format("{} {}.{}", history.name, text, by_policy));
      if (lapse->failed) ++failing_;
    }
    ++benchmarks_;
    if (!history.shifts.empty()) ++shifted_;
    has_times_ |=
        !history.failed_runs.empty() || history.lapse ||
        std::ranges::any_of(history.values, [](double value) { return !std::isnan(value); });
    append_row(rows_, row);
  }

  Json runs_ = Json::array();
  std::string rows_;
  Ranked moves_, lapses_;
  size_t tracks_ = 0, lone_tracks_ = 0, benchmarks_ = 0, shifted_ = 0, failing_ = 0;
  bool has_times_ = false;
};

}  // namespace

Report report_history(std::vector<Run> runs, const JudgeOptions& options) {
  std::vector<const Run*> pointers;
  pointers.reserve(runs.size());
  for (const Run& run : runs) pointers.push_back(&run);
  require_one_load(pointers);
  HistoryReport report(runs);
  for (const Track& track : split_into_tracks(std::move(runs))) report.add(track, options);
  const bool has_own_thresholds = std::ranges::any_of(
      options.policy.rules, [](const PolicyRule& rule) { return rule.threshold.has_value(); });
  return report.finish(has_own_thresholds ? NAN : options.policy.limits.threshold);
}

}  // namespace warpwatch
