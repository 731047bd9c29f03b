#include "command/analysis/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "command/analysis/explain.h"
#include "command/analysis/statistics.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

// The chance that an interval misses. It is also the chance that an unchanged suite has any
// benchmark called slower or faster, unless its noise had to be assumed.
constexpr double kAlpha = 0.01;

// A benchmark whose verdict waits for the size of the whole suite's correction.
struct Pending {
  size_t index;
  Difference difference;
  double limit;  // The log ratio beyond which a change counts.
  double drift;
};

class Judge {
 public:
  explicit Judge(const JudgeOptions& options) : options_(options) {}

  void add(const Aligned& benchmark) {
    const Series& base = benchmark.runs[0];
    const Series& changed = benchmark.runs[1];
    Judged judged{
        .name = std::string(benchmark.name),
        .family = (base.representative != nullptr ? base : changed).representative->parts.family,
        .base_values = base.values(),
        .changed_values = changed.values()};
    if (!options_.filter.matches(judged.name)) return;
    const auto lacks_metric = [](const Series& side, const std::vector<double>& values) {
      return values.empty() && (side.representative == nullptr || side.is(Status::kMeasured));
    };
    // Most benchmarks lack most counters.
    if (!options_.metric.is_time() && lacks_metric(base, judged.base_values) &&
        lacks_metric(changed, judged.changed_values))
      return;

    const Limits limits = options_.policy.limits_for(judged.name);
    judged.threshold = limits.threshold;
    judged.base = median(judged.base_values);
    judged.changed = median(judged.changed_values);
    if (base.is(Status::kMeasured) && changed.is(Status::kMeasured)) {
      explain_benchmark(base, changed, judged);
      weigh(judged, limits, larger_of(base.noise_hints(), changed.noise_hints()));
    } else {
      judge_absence(base, changed, judged);
    }
    benchmarks_.push_back(std::move(judged));
    warn_only_.push_back(limits.warn_only);
  }

  std::vector<Judged> finish() {
    // Only a benchmark that could pass its threshold can raise an alarm, so only those share alpha.
    // "Same" is no alarm, and is claimed of each benchmark alone.
    Intervals alone(kAlpha / options_.looks);
    Intervals shared(kAlpha / options_.looks /
                     static_cast<double>(std::max<size_t>(candidates_, 1)));
    for (const Pending& each : pending_) {
      const bool alarming =
          std::abs(each.difference.estimate) > each.limit && !each.difference.assumed;
      decide(each, (alarming ? shared : alone).half_width(each.difference));
    }
    for (size_t i = 0; i < benchmarks_.size(); ++i) {
      Judged& judged = benchmarks_[i];
      judged.fails |= judged.verdict == Verdict::kSlower ||
                      (judged.verdict == Verdict::kUnsure && options_.policy.fail_on_unsure);
      if (warn_only_[i] && std::exchange(judged.fails, false))
        add_note(judged, "only warns, by the policy");
    }
    const auto rank = [&](const Judged& each) {
      return std::tuple(!each.fails, each.verdict,
                        std::isnan(each.ratio) ? 0 : -worsening(each.ratio - 1));
    };
    std::ranges::stable_sort(benchmarks_, {}, rank);
    return std::move(benchmarks_);
  }

 private:
  [[nodiscard]] double worsening(double change) const {
    return options_.metric.higher_is_better ? -change : change;
  }

  [[nodiscard]] NoiseHints larger_of(const NoiseHints& one, const NoiseHints& other) const {
    return {std::max(one.assumed, other.assumed), std::max(one.least, other.least),
            options_.interleaved ? 0 : std::max(one.drift, other.drift)};
  }

  void judge_absence(const Series& base, const Series& changed, Judged& judged) const {
    if (changed.representative == nullptr) {
      judged.verdict = Verdict::kRemoved;
      judged.fails = options_.policy.fail_on_removed;
    } else if (changed.is(Status::kFailed)) {
      judged.verdict = Verdict::kFailed;
      judged.fails = options_.gating || !base.is(Status::kFailed);
      judged.note = (base.is(Status::kFailed) ? "fails in the base too: " : "") +
                    changed.representative->message;
    } else if (changed.is(Status::kMeasured)) {
      judged.verdict = Verdict::kAdded;
      if (base.representative != nullptr)
        judged.note = "did not run in the base: " + base.representative->message;
    } else {
      judged.verdict = Verdict::kSkipped;
      const bool ran_before = base.is(Status::kMeasured);
      judged.fails = ran_before && (options_.gating || changed.is(Status::kNoGpu));
      judged.note =
          (ran_before ? "ran in the base, but not now: " : "") + changed.representative->message;
    }
  }

  void weigh(Judged& judged, const Limits& limits, const NoiseHints& hints) {
    judged.verdict = Verdict::kUnsure;
    if (!judged.has_both_sides())
      return add_note(judged, fmt::format("a side has no finite {}", options_.metric.key));
    if (std::ranges::min(judged.base_values) <= 0 || std::ranges::min(judged.changed_values) <= 0) {
      return judge_without_ratio(judged);
    }
    const LogSummary base = summarise_logs(judged.base_values);
    const LogSummary changed = summarise_logs(judged.changed_values);
    // Geometric means; a single value stays as it was written.
    if (base.count > 1) judged.base = std::exp(base.mean);
    if (changed.count > 1) judged.changed = std::exp(changed.mean);
    const double floor = options_.metric.is_time() ? limits.floor_ns / judged.base : 0;
    const double limit = std::log1p(std::max(limits.threshold, floor));
    if (could_differ_by(base, changed, limit)) ++candidates_;
    pending_.push_back({benchmarks_.size(), difference(base, changed, hints), limit, hints.drift});
  }

  // A counter such as workspace bytes can be zero, and any step from there is a change.
  void judge_without_ratio(Judged& judged) const {
    if (options_.metric.is_time()) return add_note(judged, "a time is zero or less");
    const auto [base_least, base_most] = std::ranges::minmax(judged.base_values);
    const auto [least, most] = std::ranges::minmax(judged.changed_values);
    if (least == base_least && most == base_most && least == most) {
      judged.verdict = Verdict::kSame;
      judged.ratio = judged.low = judged.high = 1;
    } else if (least > base_most || most < base_least) {
      const double change = worsening(judged.changed - judged.base);
      const bool large = std::abs(change) > judged.threshold * std::abs(judged.base);
      const Verdict moved = change > 0 ? Verdict::kSlower : Verdict::kFaster;
      judged.verdict = large ? moved : Verdict::kSame;
    } else {
      add_note(judged, "values of zero or less have no ratio");
    }
  }

  void decide(const Pending& pending, double half_width) {
    Judged& judged = benchmarks_[pending.index];
    const double estimate = pending.difference.estimate;
    judged.weak = pending.difference.assumed;
    judged.ratio = judged.changed / judged.base;
    judged.low = std::exp(estimate - half_width);
    judged.high = std::exp(estimate + half_width);
    const double limit = pending.limit;
    const double size = std::abs(estimate);
    if (size > limit && size > half_width) {
      judged.verdict = worsening(estimate) > 0 ? Verdict::kSlower : Verdict::kFaster;
    } else if (size + half_width <= limit) {
      judged.verdict = Verdict::kSame;
    } else if (!judged.weak) {
      // The interval shrinks with the root of the count, but for its allowance for drift.
      const double needed = std::pow((size > limit ? size : limit - size) / half_width, 2);
      const double lasting = std::pow(pending.drift / pending.difference.standard_error, 2);
      const auto count =
          static_cast<double>(std::min(judged.base_values.size(), judged.changed_values.size()));
      const double processes = std::ceil(count * (1 - lasting) / std::max(needed - lasting, 1e-9));
      add_note(judged, processes <= 100
                           ? fmt::format("about {:.0f} processes a side would decide", processes)
                           : "too noisy, or too near the threshold, to decide: quieten the machine "
                             "or move the threshold");
    }
  }

  const JudgeOptions& options_;
  std::vector<Judged> benchmarks_;
  std::vector<bool> warn_only_;
  std::vector<Pending> pending_;
  size_t candidates_ = 0;
};

std::vector<FamilyMean> family_means(const std::vector<Judged>& benchmarks) {
  std::map<std::string_view, std::vector<double>> ratios;
  for (const Judged& each : benchmarks) {
    if (each.ratio > 0) ratios[each.family].push_back(each.ratio);
  }
  std::vector<FamilyMean> means;
  means.reserve(ratios.size());
  for (const auto& [family, values] : ratios) {
    means.push_back({std::string(family), std::exp(summarise_logs(values).mean), values.size()});
  }
  return means;
}

std::string why_nothing_compares(const Comparison& comparison) {
  if (comparison.benchmarks.empty())
    return fmt::format("no benchmark that passes the filter has {}", comparison.metric.key);
  for (const Judged& each : comparison.benchmarks) {
    if (!each.note.empty())
      return fmt::format("none has a result on both sides; {}: {}", each.name, each.note);
  }
  return "they have no benchmark's name in common";
}

}  // namespace

Comparison judge(const Run& base, const Run& changed, const JudgeOptions& options) {
  JudgeOptions effective = options;
  // What a killed run did not reach was not removed on purpose.
  effective.policy.fail_on_removed |= !std::ranges::all_of(changed.processes, &Process::finished);
  Judge judge(effective);
  for (const Aligned& benchmark : align({&base, &changed})) judge.add(benchmark);
  Comparison comparison{.base_label = base.label,
                        .changed_label = changed.label,
                        .metric = options.metric,
                        .benchmarks = judge.finish()};
  const bool informative = std::ranges::any_of(comparison.benchmarks, [](const Judged& each) {
    return each.has_both_sides() ||
           (each.fails && (each.verdict == Verdict::kFailed || each.verdict == Verdict::kSkipped));
  });
  const bool has_metric = options.metric.is_time() ||
                          std::ranges::any_of(comparison.benchmarks, [](const Judged& each) {
                            return !each.base_values.empty() || !each.changed_values.empty();
                          });
  if (!has_metric) comparison.benchmarks.clear();
  if (!informative || !has_metric) {
    throw InputError(fmt::format("nothing to compare between {} and {}: {}", base.label,
                                 changed.label, why_nothing_compares(comparison)));
  }
  comparison.families = family_means(comparison.benchmarks);
  explain_environment(base, changed, comparison);
  return comparison;
}

}  // namespace warpwatch
