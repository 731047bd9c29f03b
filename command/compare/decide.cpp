#include "command/compare/decide.h"

#include <ranges>

namespace warpwatch {
namespace {

// Between two recordings, a time that follows the host is often a quarter longer by chance, but
// not this much longer than the base's worst.
constexpr double kBeyondHostNoise = 2;

// A verdict that came from another quantity than the one shown has to agree with it, unless that is
// the mean: stalls leave the median where it was.
Verdict verdict_of(const Estimated& estimate, const Evidence& evidence, const Metric& metric) {
  const double size = std::abs(estimate.worsening);
  const double shown = metric.worsening(std::log(estimate.ratio));
  const bool disagree = shown * estimate.worsening < 0 && !estimate.reasons.has(why::kMeanTime);
  if (size > estimate.limit && estimate.significant && !disagree)
    return estimate.worsening > 0 ? Verdict::kSlower : Verdict::kFaster;
  const bool is_bounded = std::isfinite(evidence.excused.most - evidence.excused.least);
  return size + estimate.margin <= estimate.limit && !(std::abs(shown) > estimate.limit) &&
                 is_bounded
             ? Verdict::kSame
             : Verdict::kUnsure;
}

// Whether an undecided benchmark may be much worse: on the whole, or in some of its processes.
void look_for_large(const Evidence& evidence, const Estimated& estimate, const Metric& metric,
                    Reasons& reasons) {
  const auto badness = [&](double value) { return metric.worsening(std::log(value)); };
  const auto [best, worst] = std::ranges::minmax(estimate.base_values, {}, badness);
  const double ordinary =
      badness(worst) + (metric.higher_is_better ? -evidence.excused.least : evidence.excused.most);
  const double large =
      std::max({std::log1p(evidence.limits.inconclusive_from), estimate.limit, estimate.by_chance});
  const auto count = static_cast<double>(estimate.changed_values.size());
  double outliers = 0;
  double mean = 0;  // Over the base's worst. The arithmetic mean is what they cost in use.
  for (const double value : estimate.changed_values) {
    if (badness(value) - ordinary > std::max(large, badness(worst) - badness(best))) ++outliers;
    mean += std::exp(badness(value) - ordinary) / count;
  }
  const double furthest = std::ranges::max(estimate.changed_values, {}, badness) / estimate.base;
  if (outliers > 0) reasons.add(why::kOutliers, furthest, outliers, count);
  const bool is_jumpy = evidence.base.representative->is_jumpy();
  const bool is_large =
      std::log(mean) >= large && (evidence.in_turn || !is_jumpy || mean >= kBeyondHostNoise);
  // A single interruption moves a mean, so that has to be larger or surer than other estimates.
  const bool is_mean = reasons.has(why::kMeanTime);
  const bool may_stall = is_mean && !reasons.has(why::kAssumedNoise) &&
                         std::exp(estimate.worsening) >= kBeyondHostNoise;
  const bool counts = evidence.in_turn && (!is_mean || estimate.worsening > estimate.margin);
  if (is_large || (outliers > 1 && !is_jumpy) ||
      ((counts || may_stall) && estimate.worsening >= large))
    reasons.add(why::kLargeUndecided);
}

// The fewest processes with which the same estimate and noise would be decided.
void advise(const Estimated& estimate, Reasons& reasons) {
  constexpr size_t kMostAdvised = 100;
  const double size = std::abs(estimate.worsening);
  const auto processes = std::min(estimate.base_values.size(), estimate.changed_values.size());
  const auto are_too_few = [&](size_t count) {
    const double times = static_cast<double>(count) / static_cast<double>(processes);
    Difference more = estimate.tested;
    more.weight /= times;
    more.variance.degrees_of_freedom *= times;
    return more.p_value(size > estimate.limit ? size : estimate.limit - size) >= estimate.alpha;
  };
  if (processes >= kMostAdvised || are_too_few(kMostAdvised)) return reasons.add(why::kTooNoisy);
  const auto counts = std::views::iota(processes + 1, kMostAdvised + 1);
  reasons.add(why::kNeedsProcesses, NAN,
              static_cast<double>(*std::ranges::partition_point(counts, are_too_few)));
}

// Whatever was left out or excused prevents a PASS, if it could hide more than the threshold.
bool hides(const Reason& reason, double limit) {
  return reason.code->effect == Effect::kHides && !(std::log(reason.size) <= limit);
}

}  // namespace

Decision decide(const Evidence& evidence, const Estimated& estimate, const Metric& metric) {
  Decision decision{.verdict = verdict_of(estimate, evidence, metric), .reasons = evidence.reasons};
  auto& [verdict, fails, open, looks_unchanged, reasons] = decision;
  reasons.insert(reasons.end(), estimate.reasons.begin(), estimate.reasons.end());
  const bool is_undecided = verdict == Verdict::kUnsure;
  if (verdict == Verdict::kSlower) reasons.add(why::kSlower);
  if (is_undecided && estimate.margin > 0) {
    if (!reasons.has(why::kAssumedNoise)) advise(estimate, reasons);
    look_for_large(evidence, estimate, metric, reasons);
  }
  for (const Reason& each : reasons) {
    if (verdict != Verdict::kSlower) verdict = each.code->verdict.value_or(verdict);
  }
  if ((verdict == Verdict::kUnsure && evidence.limits.fail_on_unsure) ||
      (verdict == Verdict::kRemoved && evidence.limits.fail_on_removed))
    reasons.add(why::kPolicyFails);

  const auto has = [&](Effect effect) {
    return std::ranges::any_of(decision.reasons,
                               [&](auto& each) { return each.code->effect == effect; });
  };
  const bool is_doubtful =
      (is_undecided && has(Effect::kWeakens)) ||
      std::ranges::any_of(reasons, [&](auto& each) { return hides(each, estimate.limit); });
  if (!has(Effect::kFails) && !is_doubtful)
    std::erase_if(reasons, [](auto& each) { return each.code->effect == Effect::kPardons; });
  else if (evidence.limits.warn_only)
    reasons.add(why::kPolicyWarns);
  fails = has(Effect::kFails) && !has(Effect::kPardons);
  open = is_doubtful && !fails && !has(Effect::kPardons);
  looks_unchanged = verdict == Verdict::kUnsure && !is_doubtful && !reasons.has(why::kOutliers) &&
                    std::abs(estimate.worsening) <=
                        std::max({estimate.limit, estimate.margin, estimate.by_chance});
  return decision;
}

Conclusion Comparison::conclusion() const {
  if (fails()) return Conclusion::kFail;
  const auto prevents_pass = [&](const Reason& each) { return hides(each, std::log1p(threshold)); };
  return std::ranges::any_of(benchmarks, &Judged::open) ||
                 std::ranges::any_of(reasons, prevents_pass)
             ? Conclusion::kInconclusive
             : Conclusion::kPass;
}

}  // namespace warpwatch
