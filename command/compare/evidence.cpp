#include "command/compare/evidence.h"

#include <algorithm>
#include <numbers>

namespace warpwatch {
namespace {

constexpr size_t kFewestPairs = 3;

bool has_value(const Measurement& each) { return std::isfinite(each.value); }

// The clock on which most of the values of the side that has fewer were taken. Empty if they share
// none.
std::optional<std::string> shared_clock(const Series& base, const Series& changed) {
  std::optional<std::string> best;
  ptrdiff_t most = 0;
  for (const Measurement* each : base.measurements) {
    if (each->clock == best) continue;
    const ptrdiff_t count =
        std::min(std::ranges::count(base.measurements, each->clock, &Measurement::clock),
                 std::ranges::count(changed.measurements, each->clock, &Measurement::clock));
    if (count > most) std::tie(best, most) = std::tie(each->clock, count);
  }
  return best;
}

}  // namespace

NoiseHints noise_hints(const Series& series) {
  // Measured on reruns of unchanged code: processes differ by about twice as much as the
  // repetitions within one, and a benchmark whose repetitions or processes differ also drifts.
  constexpr double kBetweenOverWithin = 2;
  constexpr double kDriftOverWithin = 0.7;
  constexpr double kMostDrift = 0.0125;
  constexpr double kDriftOverBetween = 0.33;
  constexpr double kLeastAssumed = 0.01;
  constexpr double kLeastAssumedOnHostClock = 0.05;
  constexpr double kMedianOverMean = 1.25;  // Of their standard errors.

  if (series.measurements.empty()) return {};
  std::vector<double> noises(series.measurements.size());
  std::ranges::transform(series.measurements, noises.begin(), &Measurement::noise);
  const double within = median(std::move(noises));
  const bool on_host_clock = series.representative->on_host_clock;
  return {.assumed = std::max(kBetweenOverWithin * within,
                              on_host_clock ? kLeastAssumedOnHostClock : kLeastAssumed),
          .least = kMedianOverMean * within / std::sqrt(series.representative->repetitions),
          .drift = on_host_clock ? kMostDrift : std::min(kDriftOverWithin * within, kMostDrift),
          .relative_drift = kDriftOverBetween};
}

Evidence::Evidence(const Series& base, const Series& changed, bool interleaved)
    : base_(base.where(has_value)), changed_(changed.where(has_value)), interleaved_(interleaved) {
  if (const auto clock = shared_clock(base_, changed_)) {
    for (Series* side : {&base_, &changed_})
      *side = side->where([&](const Measurement& each) { return each.clock == *clock; });
  }
  const std::vector<double> paired = ratios();
  if (paired.size() < kFewestPairs) {
    keep_rounds(false);
    return;
  }
  for (auto [side, other] : {std::pair{&base_, &changed_}, {&changed_, &base_}}) {
    *side = side->where([partners = other](const Measurement& each) {
      return std::ranges::count(partners->measurements, each.round, &Measurement::round) > 0;
    });
  }
}

bool Evidence::has_reruns() const {
  return std::ranges::any_of(changed_.measurements, &Measurement::in_subset);
}

Difference Evidence::difference() const { return difference_of(&Measurement::value, hints()); }

// What the harness says of the noise within a process is of the event time, and does not apply.
Difference Evidence::difference_of_kernels() const {
  constexpr double kAssumed = 0.01;
  return difference_of(&Measurement::kernel_ns,
                       {.assumed = kAssumed, .relative_drift = hints().relative_drift});
}

// The SM clock wanders by about 1% between processes, and a time that arithmetic bounds follows it.
// Such a time is compared in cycles, unless the clock itself has changed.
Difference Evidence::difference_of(Field field, const NoiseHints& hints) const {
  constexpr double kClearlySteadier = 0.7;
  const Difference as_measured = difference_in(std::mem_fn(field), hints);
  const auto has_clock = [](const Measurement* each) { return each->sm_clock_mhz > 0; };
  if (!std::ranges::all_of(base_.measurements, has_clock) ||
      !std::ranges::all_of(changed_.measurements, has_clock))
    return as_measured;
  Difference in_cycles = difference_in(
      [&](const Measurement* each) { return each->*field * each->sm_clock_mhz; }, hints);
  in_cycles.in_cycles = true;
  return in_cycles.deviation < kClearlySteadier * as_measured.deviation &&
                 std::abs(in_cycles.estimate - as_measured.estimate) < kClockChange
             ? in_cycles
             : as_measured;
}

Difference Evidence::difference_in(const Quantity& quantity, const NoiseHints& hints) const {
  const std::vector<double> paired = ratios({}, quantity);
  if (paired.size() >= kFewestPairs) return paired_difference(summarise_logs(paired), hints);
  const auto logs_of = [&](const Series& side) {
    std::vector<double> values(side.measurements.size());
    std::ranges::transform(side.measurements, values.begin(), quantity);
    return summarise_logs(values);
  };
  return warpwatch::difference(logs_of(base_), logs_of(changed_), hints);
}

bool Evidence::drop_disagreeing_rounds(double alpha, const Metric& metric) {
  const LogSummary whole = summarise_logs(ratios(false));
  const LogSummary subset = summarise_logs(ratios(true));
  if (whole.count == 0 || subset.count == 0) return false;
  NoiseHints of_ratios = hints();
  of_ratios.least *= std::numbers::sqrt2;
  const double freedom = whole.count + subset.count - 2;
  // An outlier in the few whole rounds must not pass for a difference, however steady the reruns
  // are.
  const double pooled = (whole.squares + subset.squares) / freedom;
  const double variance = std::max(pooled, whole.count > 1 ? whole.squares / (whole.count - 1) : 0);
  const Difference gap{whole.mean - subset.mean, std::sqrt(variance),
                       1 / whole.count + 1 / subset.count, freedom, of_ratios};
  if (student_tail(std::abs(gap.estimate) / gap.standard_error(), freedom) >= alpha) return false;
  const bool whole_is_worse = metric.worsening(gap.estimate) > 0;
  if (!whole_is_worse && subset.count < kFewestPairs) return false;
  keep_rounds(!whole_is_worse);
  return whole_is_worse;
}

std::vector<double> Evidence::ratios(std::optional<bool> in_subset,
                                     const Quantity& quantity) const {
  std::vector<double> found;
  if (!interleaved_) return found;
  for (const Measurement* each : changed_.measurements) {
    const auto partner = std::ranges::find(base_.measurements, each->round, &Measurement::round);
    if (each->round < 0 || partner == base_.measurements.end()) continue;
    if (in_subset.value_or(each->in_subset) == each->in_subset)
      found.push_back(quantity(each) / quantity(*partner));
  }
  return found;
}

NoiseHints Evidence::hints() const {
  const NoiseHints one = noise_hints(base_);
  const NoiseHints other = noise_hints(changed_);
  // Drift hits sides that ran in turn alike.
  return {std::max(one.assumed, other.assumed), std::max(one.least, other.least),
          interleaved_ ? 0 : std::max(one.drift, other.drift),
          interleaved_ ? 0 : one.relative_drift};
}

// A side that has no such round keeps what it has.
void Evidence::keep_rounds(bool in_subset) {
  for (Series* side : {&base_, &changed_}) {
    Series part = side->where([&](const Measurement& each) { return each.in_subset == in_subset; });
    if (!part.measurements.empty()) *side = std::move(part);
  }
}

}  // namespace warpwatch
