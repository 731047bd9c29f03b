#include "command/compare/quantities.h"

#include "command/compare/steady_time.h"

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
  found.variance = moderated(found.variance, among_visits);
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
