#include "command/compare/quantities.h"

namespace warpwatch {
namespace {

// Measured on reruns of unchanged code. Processes differ by about twice as much as the repetitions
// within one, and sides that ran at different times by a share of both.
constexpr double kBetweenOverWithin = 2;
constexpr double kDriftOverBetween = 0.33;
constexpr double kDriftOverWithin = 0.7;
constexpr double kMostDrift = 0.0125;
constexpr double kLeastDriftOnHost = 0.01;
constexpr double kMedianOverMean = 1.25;  // Of their standard errors.
constexpr size_t kFewestProcesses = 6;
// However noisy a benchmark's repetitions are, several times the time is a change.
constexpr double kMostAssumed = 0.25;
// Of a program's mean wall time, between processes on a shared host.
constexpr double kDeviationOfWall = 0.11;
// Of their variances. A process's visits share some of the host's load.
constexpr double kProcessesOverVisits = 1.5;
// Of a benchmark's error rate, for each of its further tests.
constexpr double kShareOfFurther = 0.1;

// Up to these times, CUPTI's durations are steadier than the events, if they are most of the call.
// Each launch adds about a microsecond to their sum, so sums of different counts do not compare.
bool kernels_can_settle(const Evidence& evidence) {
  const Measurement& example = *evidence.base.representative;
  // A small copy over the link is mostly the wait for its engine, which is the noisy part.
  const double least_share = example.timing == Timing::kLink ? 0 : 0.5;
  return example.value <= (example.launch_count() > 1 ? 2e6 : 100e3) &&
         example.kernel_ns >= least_share * example.value && all_have(evidence, [&](auto* each) {
           return each->kernel_ns > 0 && each->launch_count() == example.launch_count();
         });
}

// The test that decides a short call: that of its kernels, unless the events know better.
Test choose(const Test& events, Estimated& estimate) {
  const Evidence& evidence = *events.evidence;
  Test kernels = test_of(evidence, &Measurement::kernel_ns);
  const Difference of_kernels = kernels.difference();
  const double before = geometric_mean(evidence.base.values(&Measurement::kernel_ns));
  const double expected = estimate.base + before * std::expm1(of_kernels.estimate);
  // Events also count gaps and waits, which differ between processes by up to this much.
  const double gaps = evidence.base.representative->timing == Timing::kLink
                          ? 5000
                          : std::min(1000.0, estimate.base / 5);
  const auto [least, most] = std::ranges::minmax(estimate.changed_values);
  const bool kernels_rose = of_kernels.estimate > estimate.limit;
  const bool gaps_grew = !kernels_rose && least > expected + gaps;
  // CUPTI's pass can catch a kernel in another state than the timing does.
  const bool refuted = most * (1 + evidence.limits.threshold) < expected - gaps;
  const bool surer = kernels_rose && std::log(estimate.ratio) > estimate.limit &&
                     events.difference().variance.value < of_kernels.variance.value;
  estimate.reasons.add(gaps_grew ? why::kGaps : why::kKernelTime, std::exp(of_kernels.estimate));
  if (gaps_grew || refuted || surer) return events;
  estimate.limit = std::max(estimate.limit, std::log1p(evidence.limits.floor_ns / before));
  return kernels;
}

std::vector<double> scaled(const Scatter& times, const Slope& slope) {
  std::vector<double> found(times.values.size());
  std::ranges::transform(
      times.values, times.covariates, found.begin(),
      [&](double time, double loop) { return time / std::pow(loop, slope.value); });
  return found;
}

// The host's frequency wanders over minutes. A call that only computes follows the fixed loop
// wholly, and one that waits for the card not at all, so the processes say how far this one does.
// That does what pairing a gate's rounds would, and leaves twice the degrees of freedom.
Test at_one_speed(Test test, const Test& loops, const std::vector<Scatter>& visits = {}) {
  constexpr Slope kUsualSlope{1, 0.7};
  std::vector<Scatter> groups = visits;
  groups.push_back({test.base, loops.base});
  groups.push_back({test.changed, loops.changed});
  const Slope slope = fit_slope(groups, kUsualSlope);
  test.base = scaled({test.base, loops.base}, slope);
  test.changed = scaled({test.changed, loops.changed}, slope);
  test.doubt = slope.deviation * std::abs(loops.difference().estimate);
  std::vector<LogSummary> processes(visits.size());
  std::ranges::transform(visits, processes.begin(),
                         [&](const Scatter& each) { return summarise_logs(scaled(each, slope)); });
  test.among_visits = variance_of_means(processes);
  test.among_visits.value *= kProcessesOverVisits;
  return test;
}

// Of each process, the mean of its visits. A few processes say little of their own noise, and how
// their visits differ says more.
Test over_visits(const Evidence& evidence) {
  Test times = test_of(evidence, &Measurement::steady_ns, false);
  Test loops = test_of(evidence, &Measurement::reference_ns, false);
  std::vector<Scatter> all;
  for (const auto& [series, side] :
       {std::pair(&evidence.base, &Test::base), std::pair(&evidence.changed, &Test::changed)}) {
    for (size_t i = 0; i < series->size(); ++i) {
      const Visits& visits = series->measurements[i]->visits;
      (times.*side)[i] *= geometric_mean(visits.times);
      (loops.*side)[i] *= geometric_mean(visits.loops);
      all.push_back({visits.times, visits.loops});
    }
  }
  return at_one_speed(std::move(times), loops, all);
}

// The test of the steady time that has the least noise.
Test steadiest(const Evidence& evidence) {
  std::vector<Test> ways{test_of(evidence, &Measurement::steady_ns)};
  if (ways[0].noise_is_assumed ||
      !all_have(evidence, [](auto* each) { return each->reference_ns > 0; }))
    return ways[0];
  const bool are_cards = evidence.paired && !evidence.in_turn;
  ways.push_back(at_one_speed(test_of(evidence, &Measurement::steady_ns, are_cards),
                              test_of(evidence, &Measurement::reference_ns, are_cards)));
  if (!are_cards && all_have(evidence, [](auto* each) { return !each->visits.times.empty(); }))
    ways.push_back(over_visits(evidence));
  std::ranges::sort(ways, {},
                    [](const Test& each) { return each.difference().margin(kErrorRate); });
  if (!evidence.paired) ways[0].noisier = {ways.begin() + 1, ways.end()};
  return ways[0];
}

// The steady time leaves out whatever does not slow the call all the time. That may be the change
// itself, such as a stall or a thread that takes the core, so the median and the mean follow it.
std::vector<Test> tests_on_host(const Evidence& evidence) {
  std::vector<Test> tests{steadiest(evidence), test_of(evidence, &Measurement::value),
                          test_of(evidence, &Measurement::mean_ns)};
  tests[1].share = tests[2].share = kShareOfFurther;
  tests[0].share = 1 - 2 * kShareOfFurther;
  return tests;
}

}  // namespace

Difference Test::difference(const Variance& prior) const {
  const LogSummary logs = summarise_logs(changed);
  Difference found =
      base.empty() ? paired_difference(logs) : pooled_difference(summarise_logs(base), logs);
  if (doubt) {
    // The fitted slope took one degree of freedom.
    auto& [value, degrees] = found.variance;
    value *= degrees / (degrees - 1);
    --degrees;
  }
  if (among_visits.degrees_of_freedom > 0) found.variance = moderated(found.variance, among_visits);
  const double own = std::max(found.variance.value, least_deviation * least_deviation);
  found.variance = noise_is_assumed ? Variance{own, INFINITY}
                                    : moderated({own, found.variance.degrees_of_freedom}, prior);
  const double between = noise_is_assumed ? 0 : std::sqrt(found.variance.value);
  if (!evidence->in_turn) found.drift = std::hypot(kDriftOverBetween * between, drift);
  found.drift = std::hypot(found.drift, doubt.value_or(0));
  return found;
}

bool is_steadier(Field field) {
  return field == &Measurement::kernel_ns || field == &Measurement::steady_ns;
}

Test test_of(const Evidence& evidence, Field field, bool may_pair) {
  Test test{&evidence, field, evidence.base.values(field), evidence.changed.values(field),
            evidence.base.size() + evidence.changed.size() < kFewestProcesses};
  if (evidence.paired && may_pair) {
    std::ranges::transform(test.changed, test.base, test.changed.begin(), std::divides());
    test.base.clear();
  }
  for (const Series* side : {&evidence.base, &evidence.changed}) {
    // What a process says of its own noise is of its median.
    const double within = is_steadier(field) ? 0 : median(side->values(&Measurement::noise));
    test.least_deviation =
        std::max({test.least_deviation, test.noise_is_assumed ? assumed_deviation(*side) : 0,
                  kMedianOverMean * within / std::sqrt(side->representative->repetitions)});
    test.drift = std::max(test.drift, std::min(kDriftOverWithin * within, kMostDrift));
  }
  if (evidence.base.representative->timing == Timing::kHost)
    test.drift = std::max(test.drift, kLeastDriftOnHost);
  // One interruption can double a process's mean.
  if (field == &Measurement::mean_ns && test.noise_is_assumed) test.least_deviation = kMostAssumed;
  if (field == &Measurement::value && test.noise_is_assumed && evidence.base.representative->wall)
    test.least_deviation = std::max(test.least_deviation, kDeviationOfWall);
  return test;
}

bool all_have(const Evidence& evidence, const std::function<bool(const Measurement*)>& wanted) {
  return std::ranges::all_of(evidence.base.measurements, wanted) &&
         std::ranges::all_of(evidence.changed.measurements, wanted);
}

std::vector<Test> tests_of(const Evidence& evidence, Field shown, Estimated& estimate) {
  if (all_have(evidence, [](auto* each) { return each->steady_ns > 0 && each->mean_ns > 0; }))
    return tests_on_host(evidence);
  const Test test = test_of(evidence, shown);
  return {kernels_can_settle(evidence) ? choose(test, estimate) : test};
}

double assumed_deviation(const Series& series) {
  const double least = series.representative->timing == Timing::kHost ? 0.05 : 0.01;
  return std::clamp(kBetweenOverWithin * median(series.values(&Measurement::noise)), least,
                    kMostAssumed);
}

}  // namespace warpwatch
