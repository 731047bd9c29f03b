#include "command/analysis/weighing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "command/analysis/explain.h"

namespace warpwatch {
namespace {

// The chance that an interval misses. It is also the chance that an unchanged suite has any
// benchmark called slower or faster, unless its noise had to be assumed.
constexpr double kAlpha = 0.01;
// For any benchmark's reruns being wrongly set apart, which costs only time.
constexpr double kAlphaForRounds = 0.05;
// A lone run on a CPU has to differ by this much noise to raise an alarm.
constexpr double kLoneCpuDeviation = 0.025;
// Times that jump between levels can fall apart into the two sides by luck more often than normal
// noise does, so a suite that has them must be so much surer of an alarm.
constexpr double kCautionForIrregularNoise = 5;
// The allowance for drift also covers such jumps, so a suite that is seen to have none needs less.
constexpr double kDriftForNormalNoise = 0.7;

// Benchmarks of one kind teach each other about noise.
enum class Kind { kHost, kShort, kOther };

Kind kind_of(const Measurement& measurement) {
  constexpr double kShortNanoseconds = 20e3;
  if (measurement.on_host_clock) return Kind::kHost;
  return !measurement.clock.empty() && measurement.value < kShortNanoseconds ? Kind::kShort
                                                                             : Kind::kOther;
}

void show_values(const Evidence& evidence, Judged& judged) {
  judged.base_values = evidence.base().values();
  judged.changed_values = evidence.changed().values();
}

double geometric_mean(const std::vector<double>& values) {
  // A single value stays as it was written.
  return values.size() == 1 ? values[0] : std::exp(summarise_logs(values).mean);
}

std::string advice(const Judged& judged, const Difference& difference, double limit,
                   double half_width) {
  // The interval shrinks with the root of the count, but for its allowance for drift.
  const double size = std::abs(difference.estimate);
  const double needed = std::pow((size > limit ? size : limit - size) / half_width, 2);
  const double lasting =
      1 - difference.weight * std::pow(difference.deviation / difference.standard_error(), 2);
  const auto count =
      static_cast<double>(std::min(judged.base_values.size(), judged.changed_values.size()));
  const double processes = std::ceil(count * (1 - lasting) / std::max(needed - lasting, 1e-9));
  return processes <= 100 ? fmt::format("about {:.0f} processes a side would decide", processes)
                          : "too noisy, or too near the threshold, to decide: quieten the machine "
                            "or move the threshold";
}

// The new side's values that are worse than all of the base's, by more than `gap` and than those
// differ.
struct Outliers {
  size_t count = 0;
  double worst = 0;    // Against the base's geometric mean, as a logarithm.
  double on_mean = 0;  // The worsening of the arithmetic mean, which is what they cost in use.
};

Outliers find_outliers(const Judged& judged, const Metric& metric, double gap) {
  const auto badness = [&](double value) {
    return metric.worsening(std::log(value / judged.base));
  };
  const auto mean_cost = [&](const std::vector<double>& values) {
    double sum = 0;
    for (const double value : values) sum += std::exp(badness(value));
    return sum / static_cast<double>(values.size());
  };
  const auto [best, worst] = std::ranges::minmax(judged.base_values, {}, badness);
  const double fence = badness(worst) + std::max(gap, badness(worst) - badness(best));
  Outliers outliers{.on_mean =
                        std::log(mean_cost(judged.changed_values) / mean_cost(judged.base_values))};
  for (const double value : judged.changed_values) {
    if (badness(value) <= fence) continue;
    ++outliers.count;
    outliers.worst = std::max(outliers.worst, badness(value));
  }
  return outliers;
}

}  // namespace

void Weighing::add(Judged& judged, Evidence evidence, const Limits& limits) {
  judged.verdict = Verdict::kUnsure;
  show_values(evidence, judged);
  if (std::ranges::min(judged.base_values) <= 0 || std::ranges::min(judged.changed_values) <= 0) {
    return judge_without_ratio(judged);
  }
  const std::string& before = evidence.base().representative->clock;
  const std::string& after = evidence.changed().representative->clock;
  if (before != after && !before.empty() && !after.empty()) {
    // An unheld time can only be too long, so one that is no worse hides nothing.
    judged.open = after != before + kUnheld ||
                  options_.metric.worsening(std::log(judged.changed / judged.base)) >
                      std::log1p(limits.threshold);
    return add_note(judged,
                    fmt::format("the times are not comparable: the clock was '{}' and is now '{}'",
                                before, after));
  }
  entries_.push_back({&judged, std::move(evidence), limits});
}

// A counter such as workspace bytes can be zero, and any step from there is a change.
void Weighing::judge_without_ratio(Judged& judged) const {
  const auto [base_least, base_most] = std::ranges::minmax(judged.base_values);
  const auto [least, most] = std::ranges::minmax(judged.changed_values);
  const bool constant = least == base_least && most == base_most && least == most;
  if (options_.metric.is_time()) {
    judged.open = !constant;
    add_note(judged, "a time is zero or less");
  } else if (constant) {
    judged.verdict = Verdict::kSame;
    judged.ratio = judged.low = judged.high = judged.could_miss = 1;
  } else if (least > base_most || most < base_least) {
    const double change = options_.metric.worsening(judged.changed - judged.base);
    const bool large = std::abs(change) > judged.threshold * std::abs(judged.base);
    const Verdict moved = change > 0 ? Verdict::kSlower : Verdict::kFaster;
    judged.verdict = large ? moved : Verdict::kSame;
    if (judged.verdict != Verdict::kSlower) judged.could_miss = 1 + judged.threshold;
  } else {
    // Open if the new side reaches values far worse than any of the base's.
    const double beyond = options_.metric.higher_is_better ? base_least - least : most - base_most;
    judged.open = options_.gating && beyond > base_most - base_least;
    add_note(judged, "values of zero or less have no ratio");
  }
}

void Weighing::estimate(Entry& entry, double alpha_for_rounds) const {
  Judged& judged = *entry.judged;
  judged.depends_on_order =
      entry.evidence.drop_disagreeing_rounds(alpha_for_rounds, options_.metric);
  if (judged.depends_on_order)
    add_note(judged, "it does worse after the other benchmarks than without them");
  show_values(entry.evidence, judged);
  judged.base = geometric_mean(judged.base_values);
  judged.changed = geometric_mean(judged.changed_values);
  judged.ratio = judged.changed / judged.base;
  const double floor = options_.metric.is_time() ? entry.limits.floor_ns / judged.base : 0;
  entry.limit = std::log1p(std::max(entry.limits.threshold, floor));
  entry.difference = entry.evidence.difference();
  judged.weak = entry.difference.assumed();
}

void Weighing::decide() {
  const auto rerun = std::ranges::count_if(entries_, &Evidence::has_reruns, &Entry::evidence);
  const auto kind = [](const Entry& entry) {
    return kind_of(*entry.evidence.base().representative);
  };
  std::map<Kind, std::vector<const Difference*>> differences;
  NoiseShape shape;
  for (Entry& entry : entries_) {
    estimate(entry, kAlphaForRounds / static_cast<double>(std::max<ptrdiff_t>(rerun, 1)));
    differences[kind(entry)].push_back(&entry.difference);
    shape.add(summarise_logs(entry.judged->base_values),
              summarise_logs(entry.judged->changed_values));
  }
  if (shape.is_normal()) {
    for (Entry& entry : entries_) entry.difference.hints.relative_drift *= kDriftForNormalNoise;
  }
  const std::map<Kind, NoisePrior> priors(differences.begin(), differences.end());
  const auto uncertainty_of = [&](const Entry& entry) {
    return priors.at(kind(entry)).uncertainty_of(entry.difference);
  };

  std::vector<double> chances;
  for (const Entry& entry : entries_) {
    if (!entry.difference.assumed())
      chances.push_back(uncertainty_of(entry).chance_beyond(entry.limit));
  }
  const double shared_alpha = level_for_each(
      std::move(chances),
      kAlpha / options_.looks / (shape.is_irregular() ? kCautionForIrregularNoise : 1));
  for (const Entry& entry : entries_) {
    decide(entry, uncertainty_of(entry), shared_alpha);
    assess_doubt(entry, shape.is_irregular() ? 3 : 1);
  }
}

void Weighing::decide(const Entry& entry, const Uncertainty& uncertainty,
                      double shared_alpha) const {
  Judged& judged = *entry.judged;
  const double estimate = entry.difference.estimate;
  const double size = std::abs(estimate);
  const double alpha = kAlpha / options_.looks;
  // "Same" is no alarm, and is claimed of each benchmark alone.
  const double alone = uncertainty.half_width(alpha);
  double cautious = alone;
  if (judged.weak && entry.evidence.base().representative->lone_cpu_time) {
    cautious *= std::max(1.0, entry.difference.standard_error(kLoneCpuDeviation) /
                                  entry.difference.standard_error());
  }
  const bool beyond = size > entry.limit;
  double half_width = alone;
  if (beyond) half_width = judged.weak ? cautious : uncertainty.half_width(shared_alpha);
  judged.low = std::exp(estimate - half_width);
  judged.high = std::exp(estimate + half_width);

  const double worsening = options_.metric.worsening(estimate);
  if (beyond && size > half_width) {
    judged.verdict = worsening > 0 ? Verdict::kSlower : Verdict::kFaster;
  } else if (size + half_width <= entry.limit) {
    judged.verdict = Verdict::kSame;
  } else {
    judged.looks_unchanged = size <= std::max(entry.limit, cautious);
    if (!judged.weak) add_note(judged, advice(judged, entry.difference, entry.limit, half_width));
  }
  if (judged.verdict != Verdict::kSlower)
    judged.could_miss = std::exp(std::max(entry.limit, worsening + cautious));
  judged.suspicion = worsening;
}

// Whether a benchmark that was not found slower may be much worse all the same.
void Weighing::assess_doubt(const Entry& entry, size_t outliers_by_chance) const {
  Judged& judged = *entry.judged;
  if (judged.verdict == Verdict::kSlower) return;
  const double large = std::max(std::log1p(entry.limits.inconclusive_from), entry.limit);
  bool open = judged.verdict == Verdict::kUnsure && judged.suspicion >= large;
  const Outliers outliers = find_outliers(judged, options_.metric, large);
  if (outliers.count > 0 && outliers.count < judged.changed_values.size()) {
    judged.verdict = Verdict::kUnsure;
    judged.looks_unchanged = false;
    judged.suspicion = std::max(judged.suspicion, outliers.on_mean);
    // Unchanged code has a few, more where all noise is irregular. Those matter only if far out.
    open |= outliers.count > outliers_by_chance || outliers.on_mean >= large;
    add_note(judged,
             fmt::format("only the new side has outliers: {} of {} processes, up to {}",
                         outliers.count, judged.changed_values.size(),
                         format_change(std::exp(options_.metric.worsening(outliers.worst)))));
  }
  judged.open = open && options_.gating;
}

}  // namespace warpwatch
