#include "command/compare/validity.h"

#include "command/statistics/t_test.h"

namespace warpwatch {
namespace {

constexpr size_t kFewestPairs = 3;
// So many good processes make up for a lost one.
constexpr size_t kToMakeUp = 10;
// Setting a benchmark's reruns apart by mistake costs only time.
constexpr double kAlphaForOrder = 0.002;

bool has_value(const Measurement& each) { return std::isfinite(each.value); }
bool was_tried(const Measurement& each) { return !each.message.starts_with(kNotReached); }

void check_base(const Series& base, const Conditions& conditions, Reasons& reasons) {
  const size_t measured = base.where(has_value).size();
  if (base.size() == 0 && conditions.base_cut_short)
    reasons.add(why::kBaseUntried, "it was cut short");
  if (base.size() == 0 || base.is(Status::kMeasured)) return;
  // One failure may be chance, where trouble or --rounds kept the other tries from coming.
  const size_t tries = base.where(was_tried).size();
  const bool had_more = tries < base.size() || conditions.lost_in_base > 0 || conditions.in_turn;
  const bool untried = measured == 0 && (base.is(Status::kNoGpu) || (had_more && tries < 2));
  reasons.add(untried ? why::kBaseUntried : why::kBaseError, base.representative->message);
}

void check_status(const Series& base, const Series& changed, const Conditions& conditions,
                  Reasons& reasons) {
  const bool ran_before = base.where(has_value).size() > 0;
  const bool runs_now = changed.where(has_value).size() > 0;
  if (changed.size() == 0)
    return reasons.add(conditions.changed_cut_short ? why::kNotReached : why::kRemoved);
  const Measurement& worst = *changed.representative;
  if (changed.is(Status::kFailed)) {
    // Stored results may hold an old error. A gate has just run the program, and expects none.
    const bool known = base.is(Status::kFailed) && base.where(was_tried).size() > 0 &&
                       (runs_now || !ran_before) && worst.name != kWholeProgram &&
                       !conditions.gated;
    return reasons.add(known ? why::kKnownError : why::kError, worst.message);
  }
  if (!changed.is(Status::kMeasured)) {
    const bool still = base.is(Status::kSkipped) && changed.is(Status::kSkipped);
    const Code& skip = still ? why::kStillSkipped : why::kSkipped;
    return reasons.add(ran_before ? why::kNewlySkipped : skip, worst.message);
  }
  if (!runs_now)
    return reasons.push_back({&why::kNoValue, conditions.metric.key, ran_before ? NAN : 1.0});
  if (!ran_before) reasons.add(why::kAdded);
  check_base(base, conditions, reasons);
}

// Times on different clocks are not comparable. This keeps the clock on which the side that has
// fewer values has most, and is false if the sides share none.
bool keep_one_clock(Evidence& evidence, const Metric& metric) {
  const auto on = [](const Series& side, const std::string& clock) {
    return side.where([&](const Measurement& each) { return each.clock == clock; });
  };
  if (evidence.base.representative->clock.empty() || evidence.changed.representative->clock.empty())
    return true;
  const auto shared = [&](const Measurement* each) {
    return std::min(on(evidence.base, each->clock).size(),
                    on(evidence.changed, each->clock).size());
  };
  const Measurement* commonest = std::ranges::max(evidence.base.measurements, {}, shared);
  const std::string& clock = commonest->clock;
  const Series left_out = evidence.changed.where([&](auto& each) { return each.clock != clock; });
  const double usual = median(on(evidence.base, clock).values());
  if (left_out.size() > 0) {
    const auto factor = [&](double value) { return std::pow(value / usual, metric.worsening(1)); };
    const std::string& other = left_out.representative->clock;
    // An unheld time can only be too long, so one that is no worse hides nothing.
    evidence.reasons.push_back(
        {&why::kOtherClock, "'" + clock + "' and is now '" + other + "'",
         other == clock + kUnheld ? factor(std::ranges::max(left_out.values(), {}, factor)) : NAN});
  }
  if (shared(commonest) == 0) return false;
  evidence.base = on(evidence.base, clock);
  evidence.changed = on(evidence.changed, clock);
  return true;
}

void count_lost(const Series& all, size_t whole_processes, Reasons& reasons) {
  const size_t left = all.where(has_value).size();
  const size_t lost = std::max(all.size() - left, whole_processes);
  if (lost * kToMakeUp <= left) return;
  reasons.add(all.size() >= 2 * left ? why::kMostProcessesLost : why::kProcessesLost, NAN,
              static_cast<double>(lost));
}

// Without the reruns of a subset. A side that has no other round keeps what it has.
void keep_whole_rounds(Evidence& evidence) {
  for (Series* side : {&evidence.base, &evidence.changed}) {
    Series part = side->where(std::not_fn(&Measurement::in_subset));
    if (part.size() > 0) *side = std::move(part);
  }
}

// A time can depend on what ran before it. If the rounds of the whole suite are worse than the
// reruns of a subset, only they are kept.
void pair_rounds(Evidence& evidence, const Conditions& conditions) {
  Series base;
  Series changed;
  std::map<bool, std::vector<double>> ratios;  // By whether the round ran a subset.
  for (const Measurement* each : evidence.changed.measurements) {
    const auto& others = evidence.base.measurements;
    const auto partner = std::ranges::find(others, each->round, &Measurement::round);
    if (!conditions.paired || each->round < 0 || partner == others.end()) continue;
    base.add(**partner);
    changed.add(*each);
    ratios[each->in_subset].push_back(each->value / (*partner)->value);
  }
  if (base.size() < kFewestPairs) return keep_whole_rounds(evidence);
  std::tie(evidence.base, evidence.changed, evidence.paired) = std::tuple(base, changed, true);
  const LogSummary whole = summarise_logs(ratios[false]);
  Difference gap = pooled_difference(summarise_logs(ratios[true]), whole);
  // An outlier in the few whole rounds must not pass for a difference, however steady the rest is.
  gap.variance.value = std::max({gap.variance.value, whole.squares / std::max(whole.count - 1, 1.0),
                                 2 * kLeastDeviation * kLeastDeviation});
  if (!std::isfinite(gap.weight + gap.estimate) || conditions.metric.worsening(gap.estimate) < 0 ||
      gap.p_value(gap.estimate) >= kAlphaForOrder)
    return;
  evidence.reasons.add(why::kDependsOnOrder);
  keep_whole_rounds(evidence);
  evidence.paired = evidence.base.size() >= kFewestPairs;
}

// One disturbed process of the base must not hide a slowdown. Up to one in five is left out, if it
// is far worse than the rest, and than the best of the new side.
void drop_outliers_of_base(Evidence& evidence, const Metric& metric) {
  const auto badness = [&](const Measurement* each) {
    return metric.worsening(std::log(each->value));
  };
  std::vector<const Measurement*> sorted = evidence.base.measurements;
  std::ranges::sort(sorted, {}, badness);
  const double best_now = badness(std::ranges::min(evidence.changed.measurements, {}, badness));
  for (size_t kept = sorted.size() - sorted.size() / 5; kept < sorted.size(); ++kept) {
    const double worst = badness(sorted[kept - 1]);
    const double fence =
        std::max(worst, best_now) +
        std::max(std::log1p(evidence.limits.inconclusive_from), worst - badness(sorted[0]));
    if (badness(sorted[kept]) <= fence) continue;
    evidence.base = evidence.base.where([&](auto& each) { return badness(&each) <= fence; });
    evidence.paired = false;
    return evidence.reasons.add(why::kBaseOutliers, NAN, static_cast<double>(sorted.size() - kept));
  }
}

}  // namespace

Conditions conditions_of(const Run& base, const Run& changed,
                         const std::vector<Aligned>& benchmarks, const Metric& metric) {
  require_one_load({&base, &changed});
  const auto is_cut_short = std::not_fn(&Process::finished);
  const auto is_lost = [](const Process& each) {
    return !each.finished || each.crash() != nullptr;
  };
  const auto gates = changed.settings(keys::kGate);
  Conditions conditions{
      .metric = metric,
      .in_turn = gates.size() == 1 && gates == base.settings(keys::kGate),
      .gated = !gates.empty(),
      .lost_in_base = static_cast<size_t>(std::ranges::count_if(base.processes, is_lost)),
      .lost_in_changed = static_cast<size_t>(std::ranges::count_if(changed.processes, is_lost)),
      .base_cut_short = std::ranges::any_of(base.processes, is_cut_short),
      .changed_cut_short = std::ranges::any_of(changed.processes, is_cut_short)};
  // Sides that ran in turn had the same machine.
  if (!conditions.in_turn) conditions.machine = MachineChange(base, changed, benchmarks, metric);
  conditions.paired = conditions.in_turn;
  conditions.reasons = conditions.machine.reasons;
  if (std::ranges::all_of(base.processes, is_cut_short) &&
      std::ranges::all_of(changed.processes, is_cut_short))
    conditions.reasons.add(why::kCutShort);
  for (const Run* run : {&base, &changed}) {
    for (const std::string& file : run->damaged) conditions.reasons.add(why::kDamagedFile, file);
  }
  return conditions;
}

Evidence validate(const Series& base, const Series& changed, const Limits& limits,
                  const Conditions& conditions) {
  const Metric& metric = conditions.metric;
  Evidence evidence{.base = base.where(has_value),
                    .changed = changed.where(has_value),
                    .in_turn = conditions.in_turn,
                    .wariness = conditions.wariness,
                    .limits = limits};
  check_status(base, changed, conditions, evidence.reasons);
  if (evidence.base.size() == 0 || evidence.changed.size() == 0) return evidence;
  count_lost(base, conditions.lost_in_base, evidence.reasons);
  count_lost(changed, conditions.lost_in_changed, evidence.reasons);
  if (!keep_one_clock(evidence, metric)) return evidence;
  const auto is_unresolved = [](const Measurement& each) {
    return each.has_label(kBelowResolutionLabel);
  };
  if (changed.where(is_unresolved).size() > 0 && base.where(is_unresolved).size() == 0) {
    evidence.reasons.add(why::kBelowResolution);
    return evidence;
  }
  evidence.comparable = true;
  if (std::min(std::ranges::min(base.values()), std::ranges::min(changed.values())) <= 0)
    return evidence;
  pair_rounds(evidence, conditions);
  // A card that is slower than the others was not disturbed.
  if (!base.representative->is_jumpy() && !evidence.pairs_are_cards())
    drop_outliers_of_base(evidence, metric);
  // A recording from an older program may not say how many bytes the call moves.
  for (const Series* side : {&evidence.base, &evidence.changed})
    evidence.excused.include(conditions.machine.explains(*side->representative, metric));
  return evidence;
}

}  // namespace warpwatch
