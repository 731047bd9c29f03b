#include "command/compare/weighing.h"

#include <fmt/format.h>

#include <algorithm>

#include "command/explain/explain.h"

namespace warpwatch {
namespace {

// For any benchmark's reruns being wrongly set apart, which costs only time.
constexpr double kAlphaForRounds = 0.05;
// Events also count the gaps between kernels, which differ between processes by up to this much
// although nothing has changed.
constexpr double kGapNanoseconds = 1000;
constexpr double kMostGapShare = 0.2;
// Up to this time the kernels' own durations settle a verdict, if they are most of it. A call of
// several kernels has more gaps, so for it they do so for as long as CUPTI traces more than one
// call.
constexpr double kSettledByKernel = 100e3;
constexpr double kSettledByKernels = 2e6;
constexpr double kLeastKernelShare = 0.5;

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

int launches_of(const Measurement& measurement) {
  int launches = 0;
  for (const KernelLaunch& kernel : measurement.kernels) launches += kernel.launches;
  return launches;
}

// Each launch adds about a microsecond to the sum, so sums of different numbers of them do not
// compare.
bool has_transfers(const Evidence& evidence) {
  return !evidence.base().representative->transfers.empty() ||
         !evidence.changed().representative->transfers.empty();
}

bool kernels_can_settle(const Evidence& evidence) {
  const int launches = launches_of(*evidence.base().representative);
  if (evidence.base().representative->value > (launches > 1 ? kSettledByKernels : kSettledByKernel))
    return false;
  const auto will_do = [&](const Measurement* each) {
    // A small copy over the link is mostly the wait for its engine, which is the noisy part.
    const double least = each->crosses_link ? 0 : kLeastKernelShare * each->value;
    return each->kernel_ns >= least && launches_of(*each) == launches;
  };
  return std::ranges::all_of(evidence.base().measurements, will_do) &&
         std::ranges::all_of(evidence.changed().measurements, will_do);
}

// `whole` is the test of the event time, with a limit wide enough for the gaps; `limit` is the
// ordinary one.
Verdict verdict_with_kernels(const ChangeTest& whole, const ChangeTest& kernels, double limit) {
  if (whole.verdict == Verdict::kSlower || whole.verdict == Verdict::kFaster) return whole.verdict;
  if (kernels.verdict == Verdict::kSlower) return Verdict::kSlower;
  // Where the kernels' durations are the noisier witness, they only have to agree.
  if (whole.beyond_noise && whole.worsening > limit && kernels.worsening > kernels.limit)
    return Verdict::kSlower;
  if (whole.worsening > whole.limit) return Verdict::kUnsure;
  return kernels.verdict == Verdict::kUnsure && whole.is_within(limit) && kernels.looks_unchanged
             ? Verdict::kSame
             : kernels.verdict;
}

// CUPTI's pass can catch a kernel in another state than the timing does. That shows where the
// kernels have changed by more than the event time leaves room for, gaps and all.
bool events_refute(const ChangeTest& whole, const ChangeTest& kernels, double kernel_share) {
  const double change = kernel_share * std::expm1(kernels.difference.estimate);
  return std::abs(change - std::expm1(whole.difference.estimate)) >
             std::expm1(whole.half_width) + std::expm1(whole.limit) &&
         whole.verdict == Verdict::kSame;
}

void note_clock(const Evidence& evidence, const Metric& metric, Judged& judged) {
  const auto clock_of = [](const Series& side) {
    std::vector<double> clocks;
    for (const Measurement* each : side.measurements) {
      if (each->sm_clock_mhz > 0) clocks.push_back(each->sm_clock_mhz);
    }
    return median(clocks);
  };
  const double before = clock_of(evidence.base());
  const double after = clock_of(evidence.changed());
  const double slowing = std::log(before / after);
  if (std::abs(slowing) > kClockChange && slowing * metric.worsening(judged.ratio - 1) > 0 &&
      !evidence.base().representative->clock.empty()) {
    add_note(judged, fmt::format("it moved with the SM clock, which went from {:.0f} to {:.0f} "
                                 "MHz; that alone would make the time {}",
                                 before, after, format_change(before / after)));
  }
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

void Weighing::add(Judged& judged, Evidence evidence, const Limits& limits,
                   const MachineChange& machine) {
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
  const auto unresolved = [](const Measurement* each) {
    return std::ranges::count(each->labels, kBelowResolutionLabel) > 0;
  };
  if (std::ranges::any_of(evidence.changed().measurements, unresolved) &&
      std::ranges::none_of(evidence.base().measurements, unresolved)) {
    judged.open = true;
    return add_note(
        judged,
        "it now takes no time that can be measured, so its work may escape the timed stream");
  }
  entries_.push_back({&judged, std::move(evidence), limits, &machine});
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
  const Measurement& example = *entry.evidence.base().representative;
  Range excused = entry.machine->explains(example, options_.metric);
  // A recording from an older program may not say how many bytes the call moves.
  if (const Measurement& now = *entry.evidence.changed().representative;
      example.bytes == 0 && now.bytes > 0)
    excused.include(entry.machine->explains(now, options_.metric));
  entry.test = {entry.evidence.difference(), entry.limit, kind_of(example), excused,
                example.lone_cpu_time};
  judged.weak = entry.test.difference.assumed();

  if (!kernels_can_settle(entry.evidence)) return;
  // The floor is in nanoseconds of the call, and the kernels take longer or shorter than that.
  const double kernel_limit =
      std::log1p(std::max(entry.limits.threshold, entry.limits.floor_ns / example.kernel_ns));
  entry.of_kernels = std::make_unique<ChangeTest>(
      ChangeTest{entry.evidence.difference_of_kernels(), kernel_limit, Kind::kKernels, excused});
  entry.test.limit = std::max(
      entry.limit,
      std::log1p(std::min(kGapNanoseconds / std::min(judged.base, judged.changed), kMostGapShare)));
}

void Weighing::decide() {
  const auto rerun = std::ranges::count_if(entries_, &Evidence::has_reruns, &Entry::evidence);
  std::vector<ChangeTest*> tests;
  NoiseShape shape;
  for (Entry& entry : entries_) {
    estimate(entry, kAlphaForRounds / static_cast<double>(std::max<ptrdiff_t>(rerun, 1)));
    shape.add(summarise_logs(entry.judged->base_values),
              summarise_logs(entry.judged->changed_values));
    tests.push_back(&entry.test);
    if (entry.of_kernels) tests.push_back(entry.of_kernels.get());
  }
  run_tests(tests, shape, options_);
  for (const Entry& entry : entries_) {
    conclude(entry);
    assess_doubt(entry, shape.is_irregular() ? 3 : 1);
  }
}

void Weighing::conclude(const Entry& entry) const {
  Judged& judged = *entry.judged;
  const ChangeTest& whole = entry.test;
  judged.low = std::exp(whole.difference.estimate - whole.half_width);
  judged.high = std::exp(whole.difference.estimate + whole.half_width);
  judged.verdict = whole.verdict;
  judged.suspicion = whole.worsening;
  judged.looks_unchanged = whole.looks_unchanged;
  const ChangeTest* undecided = &whole;
  const ChangeTest* kernels = entry.of_kernels.get();
  const Measurement& example = *entry.evidence.base().representative;
  if (kernels != nullptr && !events_refute(whole, *kernels, example.kernel_ns / example.value)) {
    judged.verdict = verdict_with_kernels(whole, *kernels, entry.limit);
    judged.kernel_ratio = std::exp(kernels->difference.estimate);
    if (std::abs(whole.worsening) <= whole.limit) {
      judged.suspicion = kernels->worsening;
      judged.looks_unchanged = judged.verdict == Verdict::kUnsure && kernels->looks_unchanged;
      undecided = kernels;
    }
    if (judged.verdict != Verdict::kSame) {
      add_note(judged, judged.verdict != Verdict::kUnsure && kernels->verdict == Verdict::kSame
                           ? std::string("its kernels take as long as before") +
                                 (has_transfers(entry.evidence)
                                      ? ""
                                      : ", so the change is in the gaps between them")
                           : "its kernels alone: " + format_change(judged.kernel_ratio));
    }
  }
  // The interval is then in cycles too, and the change in time need not lie within it.
  const bool strays = judged.ratio < judged.low || judged.ratio > judged.high;
  if (const ChangeTest* told = strays && whole.difference.in_cycles ? &whole : undecided;
      told->difference.in_cycles && (strays || judged.verdict != Verdict::kSame)) {
    add_note(judged,
             "in cycles of the SM clock: " + format_change(std::exp(told->difference.estimate)));
  }
  if (judged.verdict == Verdict::kUnsure && !judged.weak) {
    add_note(judged,
             undecided->advice(std::min(judged.base_values.size(), judged.changed_values.size())));
  }
  if (judged.verdict != Verdict::kSlower)
    judged.could_miss = std::exp(std::max(entry.limit, whole.could_miss));
  if (judged.verdict != Verdict::kSame) note_clock(entry.evidence, options_.metric, judged);
}

// Whether a benchmark that was not found slower may be much worse all the same.
void Weighing::assess_doubt(const Entry& entry, size_t outliers_by_chance) const {
  Judged& judged = *entry.judged;
  if (judged.verdict == Verdict::kSlower) return;
  const double large = std::max(std::log1p(entry.limits.inconclusive_from), entry.limit);
  bool open = judged.verdict == Verdict::kUnsure && judged.suspicion >= large;
  const double excused = std::max(options_.metric.worsening(entry.test.excused.least),
                                  options_.metric.worsening(entry.test.excused.most));
  const Outliers outliers = find_outliers(judged, options_.metric, large + excused);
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
