#include "command/history/history.h"

#include <ranges>

#include "command/compare/decide.h"
#include "command/compare/steps.h"
#include "command/statistics/change_points.h"

namespace warpwatch {
namespace {

using Runs = std::vector<size_t>;

// Nearest to a shift, on either side of it. More would add time, and no certainty.
constexpr size_t kMostRunsASide = 12;
// A shorter level is too little to compare with, and takes in those that follow it.
constexpr size_t kFewestRunsOfBase = 3;

std::optional<Lapse> lapse_of(const std::vector<Series>& runs) {
  const auto has_failed = [](const Series& run) {
    return run.is(Status::kFailed) || run.is(Status::kNoGpu);
  };
  const auto has_time = [](const Series& run) { return run.is(Status::kMeasured); };
  const Series& last = runs.back();
  // One that has never had a time is no news, unless it fails.
  if (has_time(last) || (!has_failed(last) && std::ranges::none_of(runs, has_time)))
    return std::nullopt;
  size_t since = runs.size() - 1;
  while (since > 0 && !has_time(runs[since - 1]) && has_failed(runs[since - 1]) == has_failed(last))
    --since;
  return Lapse{since, has_failed(last),
               last.size() == 0 ? "it is not in the results" : last.representative->message};
}

// One benchmark's way through its levels.
class Walk {
 public:
  Walk(const Aligned& benchmark, const Limits& limits)
      : history{.name = benchmark.name, .limits = limits, .lapse = lapse_of(benchmark.runs)},
        benchmark_(benchmark) {
    std::vector<double> noises;
    for (const Series& each : benchmark.runs) {
      if (each.is(Status::kFailed)) history.failed_runs.push_back(history.values.size());
      history.values.push_back(each.is(Status::kMeasured) ? median(each.values()) : NAN);
      if (history.values.back() > 0)
        noises.push_back(assumed_deviation(each) / std::sqrt(each.size()));
    }
    levels_ = find_levels(history.values, median(noises));
    // The last run is also tested alone, for what could have been missed.
    if (!levels_.empty() && levels_.back().size() > 1) levels_.push_back({levels_.back().back()});
  }

  [[nodiscard]] bool is_done() const { return next_ >= levels_.size(); }

  [[nodiscard]] Evidence evidence(const Conditions& conditions) const {
    Runs before;
    for (size_t level = marked_; level < next_ && before.size() < kFewestRunsOfBase; ++level)
      before.insert(before.end(), levels_[level].begin(), levels_[level].end());
    std::erase(before, levels_[next_].front());
    std::ranges::reverse(before);
    return validate(pooled(before), pooled(levels_[next_]), history.limits, conditions);
  }

  void advance(Verdict verdict, const Estimated& found) {
    const Runs& level = levels_[next_++];
    const size_t run = level.front();
    history.could_miss = std::fmax(history.could_miss, found.could_miss);
    history.unproven = std::log(found.ratio) > found.limit ? found.ratio : NAN;
    if (verdict != Verdict::kSlower && verdict != Verdict::kFaster) return;
    // Levels are of the median, so they do not say in which run the stalls began.
    if (found.reasons.has(why::kMeanTime) && std::isnan(history.unproven)) return;
    // A few processes can all land on one of a time's two levels by chance.
    if (found.changed_values.size() < kToShowLevels && returns(found) > 0) return;
    if (found.base_values.size() < kToShowLevels && returns(found) > 1) return;
    size_t previous = run - 1;
    while (!(history.values[previous] > 0)) --previous;
    const double jump = std::log(history.values[run] / history.values[previous]);
    history.shifts.push_back({run, found.ratio,
                              std::abs(jump) < std::abs(std::log(found.ratio)) * 0.75,
                              run == levels_.back().back()});
    history.could_miss = history.unproven = NAN;
    marked_ = next_ - 1;
  }

  BenchmarkHistory history;

 private:
  // How many runs are back at the old level, after one was at the new.
  [[nodiscard]] ptrdiff_t returns(const Estimated& found) const {
    const auto near = [&](double level) {
      return [&found, level](double value) {
        return std::abs(std::log(value / level) / std::log(found.ratio)) < 1.0 / 3;
      };
    };
    const auto since = history.values | std::views::drop(levels_[marked_].front());
    return std::count_if(std::ranges::find_if(since, near(found.changed)), since.end(),
                         near(found.base));
  }

  [[nodiscard]] Series pooled(const Runs& runs) const {
    Series all;
    for (const size_t run : runs | std::views::take(kMostRunsASide)) {
      for (const Measurement* each : benchmark_.runs[run].measurements) {
        if (each->value > 0) all.add(*each);
      }
    }
    return all;
  }

  const Aligned& benchmark_;
  std::vector<Runs> levels_;
  size_t marked_ = 0, next_ = 1;
};

}  // namespace

std::vector<BenchmarkHistory> judge_history(const Track& track, const JudgeOptions& options) {
  std::vector<const Run*> runs(track.runs.size());
  std::ranges::transform(track.runs, runs.begin(), [](const Run& run) { return &run; });
  require_one_load(runs);
  const MatchedRuns matched(runs, false);
  const std::vector<Aligned> benchmarks = align(matched.runs);
  std::vector<Walk> walks;
  walks.reserve(benchmarks.size());
  for (const Aligned& each : benchmarks)
    walks.emplace_back(each, options.policy.limits_for(each.example().name));
  // Each benchmark's next level is tested together with those of the others.
  while (true) {
    std::vector<Walk*> going;
    std::vector<Evidence> evidence;
    for (Walk& walk : walks) {
      if (!walk.is_done())
        evidence.push_back(
            going.emplace_back(&walk)->evidence({.metric = options.metric, .wariness = 1}));
    }
    if (going.empty()) break;
    // Every run of every benchmark is a chance of a false alarm.
    const auto looks = static_cast<int>((runs.size() - 1) * walks.size() / going.size());
    for (size_t i = 0; const Estimated& found : estimate(evidence, options.metric, looks)) {
      going[i]->advance(decide(evidence[i], found, options.metric).verdict, found);
      ++i;
    }
  }
  std::vector<BenchmarkHistory> histories(walks.size());
  std::ranges::transform(walks, histories.begin(), &Walk::history);
  return histories;
}

}  // namespace warpwatch
