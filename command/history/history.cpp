#include "command/history/history.h"

#include <algorithm>

#include "command/compare/decide.h"

namespace warpwatch {
namespace {

// Nearest to a shift, on either side of it. More would add time, and no certainty.
constexpr size_t kMostRunsASide = 12;

// In unchanged code, a single process can land this far from all the others.
constexpr double kLoneOutlier = 0.3;

// Without the runs of one process that lie beyond both their neighbours. The last run counts if it
// is slower: that is the news which a history is kept for.
std::vector<double> without_lone_outliers(std::vector<double> values, const Aligned& benchmark,
                                          double threshold) {
  std::vector<size_t> runs;
  for (size_t run = 0; run < values.size(); ++run) {
    if (values[run] > 0) runs.push_back(run);
  }
  const std::vector<double> all = values;
  for (size_t i = 0; i < runs.size(); ++i) {
    if (benchmark.runs[runs[i]].measurements.size() > 1) continue;
    const bool is_last = i + 1 == runs.size();
    const double from_previous = i == 0 ? NAN : std::log(all[runs[i]] / all[runs[i - 1]]);
    const double from_next = is_last ? NAN : std::log(all[runs[i]] / all[runs[i + 1]]);
    const double apart = std::fmin(std::abs(from_previous), std::abs(from_next));
    const bool is_a_stair = from_previous * from_next < 0;
    if (!is_a_stair && apart > std::log1p(threshold) && apart < kLoneOutlier &&
        (!is_last || from_previous < 0))
      values[runs[i]] = NAN;
  }
  return values;
}

// Few processes do not show a benchmark's second level or its outliers, and the more benchmarks
// there are, the further one of them lands by chance. So a shift between few has to be this large.
double least_shift(const Series& base, const Series& changed, size_t benchmarks) {
  constexpr double kShortNanoseconds = 10e3;
  const Measurement& example = *base.representative;
  const bool is_jumpy = example.is_jumpy() ||
                        (example.timing == Timing::kDevice && example.value < kShortNanoseconds);
  const size_t fewer = std::min(base.measurements.size(), changed.measurements.size());
  const double tenfolds = std::log10(benchmarks);
  if (fewer < (is_jumpy ? 5 : 3)) return (is_jumpy ? 0.6 : 0.05) * tenfolds;
  return fewer < 10 ? (is_jumpy ? 0.15 : 0.03) * tenfolds : 0;
}

// A time with two levels can stay on one for some runs, but it crosses between them often.
bool keeps_crossing(const std::vector<double>& values, double middle) {
  constexpr int kMostCrossings = 5;  // A step and two blips.
  int crossings = 0;
  double previous = NAN;
  for (const double value : values) {
    if (value > 0 && (value - middle) * (std::exchange(previous, value) - middle) < 0) ++crossings;
  }
  return crossings > kMostCrossings;
}

RunRange last_of(RunRange runs) {
  return {runs.end - std::min(runs.end - runs.begin, kMostRunsASide), runs.end};
}
RunRange first_of(RunRange runs) {
  return {runs.begin, std::min(runs.end, runs.begin + kMostRunsASide)};
}

Series pooled(const Aligned& benchmark, RunRange runs) {
  Series all;
  for (size_t run = runs.begin; run < runs.end; ++run) {
    for (const Measurement* each : benchmark.runs[run].measurements) {
      if (each->value > 0) all.add(*each);
    }
  }
  return all;
}

std::optional<Lapse> lapse_of(const Aligned& benchmark, const Track& track) {
  std::optional<Lapse> lapse;
  for (size_t run = track.runs.size(); run-- > 0;) {
    if (track.runs[run].processes.empty()) continue;
    const Series& series = benchmark.runs[run];
    const bool failed = series.is(Status::kFailed) || series.is(Status::kNoGpu);
    if (series.is(Status::kMeasured) || (lapse && lapse->failed != failed)) break;
    if (!lapse)
      lapse = {run, 0, failed,
               series.representative == nullptr ? "it is not in the results"
                                                : series.representative->message};
    lapse->since = run;
    ++lapse->runs;
  }
  // One that has never had a time is no news, unless it fails.
  const bool ran_once = std::ranges::any_of(
      benchmark.runs, [](const Series& each) { return each.is(Status::kMeasured); });
  return lapse && (lapse->failed || ran_once) ? lapse : std::nullopt;
}

class Historian {
 public:
  Historian(const Track& track, JudgeOptions options)
      : track_(track), options_(std::move(options)) {
    int runs = 0;
    size_t processes = 0;
    for (const Run& run : track.runs) {
      runs += run.processes.empty() ? 0 : 1;
      processes += run.processes.size();
    }
    // Each place at which the runs can be split is another chance of a false alarm. Where the noise
    // has to be assumed, least_shift() allows for that.
    options_.looks = processes < 6 ? 1 : std::max(runs - 1, 1);
  }

  std::vector<BenchmarkHistory> judge() {
    std::vector<const Run*> runs;
    runs.reserve(track_.runs.size());
    for (const Run& run : track_.runs) runs.push_back(&run);
    const std::vector<Aligned> benchmarks = align(runs);
    benchmarks_ = benchmarks.size();
    std::vector<BenchmarkHistory> histories;
    for (const Aligned& benchmark : benchmarks) {
      const Limits limits = options_.policy.limits_for(benchmark.example().name);
      histories.push_back(
          {benchmark.name + (track_.label.empty() ? "" : " [" + track_.label + "]")});
      histories.back().warn_only = limits.warn_only;
      histories.back().lapse = lapse_of(benchmark, track_);
      propose(benchmark, limits, histories);
    }
    const std::vector<Estimated> estimates = estimate(evidence_, options_.metric, options_.looks);
    for (size_t i = 0; const auto& [index, shift] : trials_) {
      const Estimated& found = estimates[i];
      const Verdict verdict = decide(evidence_[i++], found, options_.metric).verdict;
      if (shift && verdict == (shift->ratio > 1 ? Verdict::kSlower : Verdict::kFaster) &&
          (shift->gradual ||
           !keeps_crossing(histories[index].values, std::sqrt(found.base * found.changed))))
        histories[index].shifts.push_back(*shift);
    }
    return histories;
  }

 private:
  struct Trial {
    size_t history;
    std::optional<Shift> shift;  // Without one it only helps to show the suite's noise.
  };

  void propose(const Aligned& benchmark, const Limits& limits,
               std::vector<BenchmarkHistory>& histories) {
    BenchmarkHistory& history = histories.back();
    std::vector<double> noises;
    for (const Series& each : benchmark.runs) {
      if (each.is(Status::kFailed)) history.failed_runs.push_back(history.values.size());
      history.values.push_back(each.is(Status::kMeasured) ? median(each.values()) : NAN);
      if (history.values.back() > 0)
        noises.push_back(assumed_deviation(each) / std::sqrt(each.measurements.size()));
    }
    const auto shifts =
        find_shifts(without_lone_outliers(history.values, benchmark, limits.threshold),
                    limits.threshold, median(noises));
    const size_t index = histories.size() - 1;
    for (const Shift& shift : shifts)
      try_split(benchmark, shift.before, shift.after, limits, {index, shift});
    const size_t count = history.values.size();
    if (shifts.empty()) try_split(benchmark, {0, count / 2}, {count / 2, count}, limits, {index});
  }

  void try_split(const Aligned& benchmark, RunRange before, RunRange after, const Limits& limits,
                 Trial trial) {
    before = last_of(before);
    after = first_of(after);
    const Series base = pooled(benchmark, before);
    const Series changed = pooled(benchmark, after);
    if (base.measurements.empty() || changed.measurements.empty()) return;
    if (std::abs(std::log(median(changed.values()) / median(base.values()))) <
        least_shift(base, changed, benchmarks_))
      trial.shift.reset();
    trials_.push_back(trial);
    evidence_.push_back(validate(base, changed, limits, conditions_between(before, after)));
  }

  const Conditions& conditions_between(RunRange before, RunRange after) {
    const auto contexts = [&](RunRange runs) {
      Run all;
      for (size_t run = runs.begin; run < runs.end; ++run) {
        for (const Process& process : track_.runs[run].processes)
          all.processes.push_back({process.context});
      }
      return all;
    };
    const auto [place, is_new] =
        conditions_.try_emplace({before.begin, before.end, after.begin, after.end});
    if (is_new)
      place->second = conditions_of(contexts(before), contexts(after), {}, options_.metric);
    return place->second;
  }

  const Track& track_;
  JudgeOptions options_;
  size_t benchmarks_ = 0;
  std::vector<Trial> trials_;
  std::vector<Evidence> evidence_;  // Of each trial.
  std::map<std::array<size_t, 4>, Conditions> conditions_;
};

}  // namespace

std::vector<BenchmarkHistory> judge_history(const Track& track, const JudgeOptions& options) {
  return Historian(track, options).judge();
}

}  // namespace warpwatch
