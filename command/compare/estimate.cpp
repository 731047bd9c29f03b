#include "command/compare/estimate.h"

#include "command/statistics/t_test.h"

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
constexpr size_t kFewestForPrior = 10;
// A single run on a CPU has to differ by this much noise to raise an alarm.
constexpr double kLoneCpuDeviation = 0.025;
// How far from all the others a lone process can be.
constexpr double kLoneLuck = 0.3;
// However noisy a benchmark's repetitions are, several times the time is a change.
constexpr double kMostAssumed = 0.25;
// Of a benchmark's error rate, for each of its further tests.
constexpr double kShareOfFurther = 0.1;

using Field = double Measurement::*;

// One quantity of one benchmark.
struct Test {
  const Evidence* evidence = nullptr;
  Field field = nullptr;
  std::vector<double> base, changed;  // For pairs, only `changed`, which then has their ratios.
  bool noise_is_assumed = false;
  double least_deviation = kLeastDeviation;
  double drift = 0;
  double share = 1;  // Of its benchmark's error rate.
  // If the values are scaled to one speed of the host: the error that this may have brought in.
  std::optional<double> doubt;

  [[nodiscard]] Difference difference(const Variance& prior = {}) const {
    const LogSummary logs = summarise_logs(changed);
    Difference found =
        base.empty() ? paired_difference(logs) : pooled_difference(summarise_logs(base), logs);
    if (doubt) {
      // The fitted slope took one degree of freedom.
      auto& [value, degrees] = found.variance;
      value *= degrees / (degrees - 1);
      --degrees;
    }
    const double own = std::max(found.variance.value, least_deviation * least_deviation);
    found.variance = noise_is_assumed ? Variance{own, INFINITY}
                                      : moderated({own, found.variance.degrees_of_freedom}, prior);
    const double between = noise_is_assumed ? 0 : std::sqrt(found.variance.value);
    if (!evidence->in_turn) found.drift = std::hypot(kDriftOverBetween * between, drift);
    found.drift = std::hypot(found.drift, doubt.value_or(0));
    return found;
  }
};

bool is_steadier(Field field) {
  return field == &Measurement::kernel_ns || field == &Measurement::steady_ns;
}

Test test_of(const Evidence& evidence, Field field) {
  Test test{&evidence, field, evidence.base.values(field), evidence.changed.values(field),
            evidence.base.size() + evidence.changed.size() < kFewestProcesses};
  if (evidence.paired) {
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
  return test;
}

bool all_have(const Evidence& evidence, const std::function<bool(const Measurement*)>& wanted) {
  return std::ranges::all_of(evidence.base.measurements, wanted) &&
         std::ranges::all_of(evidence.changed.measurements, wanted);
}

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

// The host's frequency wanders over minutes. A call that only computes follows the fixed loop
// wholly, and one that waits for the card not at all, so the processes say how far this one does.
Test at_one_speed(Test test) {
  constexpr Slope kUsualSlope{1, 0.7};
  const Test loops = test_of(*test.evidence, &Measurement::reference_ns);
  const Slope slope =
      fit_slope({{test.base, loops.base}, {test.changed, loops.changed}}, kUsualSlope);
  const auto scale = [&](double value, double loop) { return value / std::pow(loop, slope.value); };
  std::ranges::transform(test.base, loops.base, test.base.begin(), scale);
  std::ranges::transform(test.changed, loops.changed, test.changed.begin(), scale);
  test.doubt = slope.deviation * std::abs(loops.difference().estimate);
  return test;
}

// The steady time leaves out whatever does not slow the call all the time. That may be the change
// itself, such as a stall or a thread that takes the core, so the median and the mean follow it.
std::vector<Test> tests_on_host(const Evidence& evidence) {
  std::vector<Test> tests{test_of(evidence, &Measurement::steady_ns),
                          test_of(evidence, &Measurement::value),
                          test_of(evidence, &Measurement::mean_ns)};
  if (!tests[0].noise_is_assumed &&
      all_have(evidence, [](auto* each) { return each->reference_ns > 0; })) {
    Test scaled = at_one_speed(tests[0]);
    if (scaled.difference().standard_error() < tests[0].difference().standard_error())
      tests[0] = std::move(scaled);
  }
  tests[1].share = tests[2].share = kShareOfFurther;
  tests[0].share = 1 - 2 * kShareOfFurther;
  return tests;
}

// A counter such as workspace bytes can be zero, and any step from there is a change.
void estimate_without_ratio(const Metric& metric, Estimated& estimate) {
  const auto [base_least, base_most] = std::ranges::minmax(estimate.base_values);
  const auto [least, most] = std::ranges::minmax(estimate.changed_values);
  const bool constant = least == most && base_least == least && base_most == most;
  if (metric.is_time() || (!constant && least <= base_most && most >= base_least)) {
    const double beyond = metric.higher_is_better ? base_least - least : most - base_most;
    const bool hides = metric.is_time() ? !constant : beyond > base_most - base_least;
    return estimate.reasons.add(why::kNoRatio, hides ? NAN : 1);
  }
  const double change = metric.worsening(estimate.changed - estimate.base);
  estimate.worsening =
      constant ? 0 : std::copysign(std::log1p(std::abs(change / estimate.base)), change);
  estimate.margin = 0;
  estimate.significant = true;
  estimate.could_miss = std::exp(estimate.limit);
  if (constant) estimate.ratio = estimate.low = estimate.high = 1;
}

// The best test first. None if there is nothing to test.
std::vector<Test> prepare(const Evidence& evidence, const Metric& metric, Estimated& estimate) {
  // Some versions of nvbench give only a mean, which must not be set against a median.
  const bool by_mean = all_have(evidence, [](auto* each) { return each->mean > 0; }) &&
                       !all_have(evidence, [](auto* each) { return each->mean != each->value; });
  const Field field = by_mean ? &Measurement::mean : &Measurement::value;
  const bool has_ratio =
      evidence.comparable && all_have(evidence, [](auto* each) { return each->value > 0; });
  estimate.base_values = evidence.base.values(field);
  estimate.changed_values = evidence.changed.values(field);
  estimate.base = has_ratio ? geometric_mean(estimate.base_values) : median(estimate.base_values);
  estimate.changed =
      has_ratio ? geometric_mean(estimate.changed_values) : median(estimate.changed_values);
  const double floor = has_ratio && metric.is_time() ? evidence.limits.floor_ns / estimate.base : 0;
  estimate.limit = std::log1p(std::max(evidence.limits.threshold, floor));
  if (evidence.comparable && !has_ratio) estimate_without_ratio(metric, estimate);
  if (!has_ratio) return {};
  estimate.ratio = estimate.changed / estimate.base;
  if (all_have(evidence, [](auto* each) { return each->steady_ns > 0 && each->mean_ns > 0; }))
    return tests_on_host(evidence);
  const Test test = test_of(evidence, field);
  return {kernels_can_settle(evidence) ? choose(test, estimate) : test};
}

double beyond_excuse(const Difference& found, const Range& excused, const Metric& metric) {
  return metric.worsening(found.estimate - std::clamp(found.estimate, excused.least, excused.most));
}

// A value that is worse still raises the variance, and so could hide a slowdown that the others
// prove. So a large estimate is tested again, with the new side capped at each of its values.
void try_capped(const Test& test, const Variance& prior, double alpha, const Metric& metric,
                Estimated& estimate) {
  const Evidence& evidence = *test.evidence;
  const double large =
      std::max({estimate.limit, estimate.by_chance, 1.5 * std::log1p(evidence.limits.threshold)});
  if (estimate.significant || estimate.worsening < large) return;
  for (const double cap : test.changed) {
    Test capped = test;
    std::ranges::replace_if(
        capped.changed, [&](double value) { return metric.worsening(value - cap) > 0; }, cap);
    const Difference found = capped.difference(prior);
    const double worsening = beyond_excuse(found, evidence.excused, metric);
    if (worsening < large || found.p_value(worsening) >= alpha) continue;
    // Capped ratios have no noise left, and so prove less than values beside the base's do.
    estimate.significant = !evidence.paired;
    return estimate.reasons.add(evidence.paired ? why::kAlwaysWorse : why::kCapped,
                                std::exp(found.estimate));
  }
}

// The deviation of a difference that covers the gap between a time's two levels, as measured on
// reruns: with one, two, up to four, and more processes on the smaller side.
std::array<double, 4> deviations_of_levels(const Measurement& example) {
  if (example.is_short() && example.is_jumpy()) return {0.47, 0.33, 0.27, 0.27};
  // So much data stays in the host's cache in one process, and not in the next.
  if (example.timing == Timing::kHost && example.bytes >= 1e6 && example.bytes < 8e6)
    return {0.37, 0.37, 0.37, 0.155};
  if (example.is_jumpy()) return {0.27, 0.2, 0.18, 0.155};
  if (example.is_short()) return {0.07, 0.05, 0.04, 0.04};
  return {0.032, 0.026, 0.0165, 0.0165};
}

double apart_by_chance(const Test& test, double alpha, bool is_gain) {
  const Evidence& evidence = *test.evidence;
  const size_t fewer = std::min(evidence.base.size(), evidence.changed.size());
  if (evidence.wariness == 0 || fewer >= kToShowLevels) return 0;
  const size_t column = fewer > 4 ? 3 : std::min<size_t>(fewer, 3) - 1;
  const double deviation = std::max(
      deviations_of_levels(*evidence.base.representative).at(column),
      test.noise_is_assumed ? test.least_deviation * std::sqrt(2.0 / static_cast<double>(fewer))
                            : 0);
  // Only a lone process that is new and worse is news.
  const bool may_be_luck = evidence.base.size() == 1 || (evidence.changed.size() == 1 && is_gain);
  return std::max(evidence.wariness * deviation * normal_deviations(alpha),
                  may_be_luck ? kLoneLuck : 0);
}

// `alone` is the error rate of one interval, and `among_all` that of each alarm in the suite.
void answer(const Test& test, const Variance& prior, double alone, double among_all,
            const Metric& metric, Estimated& estimate) {
  const Evidence& evidence = *test.evidence;
  Difference found = test.difference(prior);
  estimate.worsening = beyond_excuse(found, evidence.excused, metric);
  estimate.margin = found.margin(alone);
  estimate.lasting = std::pow(found.drift / found.standard_error(), 2);
  if (test.noise_is_assumed) estimate.reasons.add(why::kAssumedNoise);
  const bool is_mean = test.field == &Measurement::mean_ns;
  if (is_mean || test.field == &Measurement::steady_ns)
    estimate.reasons.add(is_mean ? why::kMeanTime : why::kSteadyTime, std::exp(found.estimate));
  const bool is_shown = !is_steadier(test.field) && !is_mean;
  const Difference shown = is_shown ? found : test_of(evidence, &Measurement::value).difference();
  if (test.noise_is_assumed && evidence.base.representative->lone_cpu_time)
    found.variance.value = std::max(found.variance.value, kLoneCpuDeviation * kLoneCpuDeviation);
  const double alpha = test.share * (test.noise_is_assumed ? alone : among_all);
  estimate.significant = found.p_value(estimate.worsening) < alpha &&
                         std::abs(estimate.worsening) > estimate.by_chance;
  try_capped(test, prior, alpha, metric, estimate);

  const bool is_beyond = std::abs(estimate.worsening) > estimate.limit && is_shown;
  const double margin = is_beyond ? found.margin(alpha) : shown.margin(alone);
  estimate.low = std::exp(shown.estimate - margin);
  estimate.high = std::exp(shown.estimate + margin);
  // The machine may also have hidden a worsening.
  const double hidden = metric.higher_is_better ? evidence.excused.most : -evidence.excused.least;
  estimate.could_miss = std::exp(std::max(
      {estimate.limit, estimate.by_chance, metric.worsening(shown.estimate) + hidden + margin,
       is_mean ? found.estimate + hidden + estimate.margin : 0}));
}

// A further test has the say only if it finds worse, so it can never excuse.
bool finds_worse(const Estimated& further, const Estimated& first, double large) {
  const bool is_proven = first.significant && first.worsening > first.limit && first.ratio >= 1;
  // Of two that are undecided, the first knows better, unless much is at stake.
  const double to_beat = first.worsening > first.limit ? std::max(first.worsening, large) : 0;
  return !is_proven && further.worsening > further.limit &&
         (further.significant || further.worsening > to_beat);
}

}  // namespace

double assumed_deviation(const Series& series) {
  const double least = series.representative->timing == Timing::kHost ? 0.05 : 0.01;
  return std::clamp(kBetweenOverWithin * median(series.values(&Measurement::noise)), least,
                    kMostAssumed);
}

std::vector<Estimated> estimate(const std::vector<Evidence>& benchmarks, const Metric& metric,
                                int looks) {
  // Tests are alike in noise if they have one clock and one place among their benchmark's.
  using Kind = std::pair<Timing, size_t>;
  const auto kind_of = [](const std::vector<Test>& tests, size_t place) {
    return Kind(tests[place].evidence->base.representative->timing, place);
  };
  std::vector<Estimated> estimates(benchmarks.size());
  std::vector<std::pair<std::vector<Test>, Estimated*>> tested;
  std::map<Kind, std::vector<Variance>> observed;
  for (size_t i = 0; i < benchmarks.size(); ++i) {
    std::vector<Test> tests = prepare(benchmarks[i], metric, estimates[i]);
    for (size_t place = 0; place < tests.size() && !tests[0].noise_is_assumed; ++place)
      observed[kind_of(tests, place)].push_back(tests[place].difference().variance);
    if (!tests.empty()) tested.emplace_back(std::move(tests), &estimates[i]);
  }
  std::map<Kind, Variance> priors;
  for (const auto& [kind, variances] : observed) {
    if (variances.size() >= kFewestForPrior) priors[kind] = fit_prior(variances);
  }
  std::vector<double> chances;
  for (const auto& [tests, each] : tested) {
    if (tests[0].noise_is_assumed) continue;
    double& chance = chances.emplace_back();
    for (size_t place = 0; place < tests.size(); ++place)
      chance += tests[place].difference(priors[kind_of(tests, place)]).p_value(each->limit);
  }
  const double alone = kErrorRate / looks;
  const double among_all = level_for_each(std::move(chances), alone);
  for (const auto& [tests, each] : tested) {
    each->by_chance = apart_by_chance(tests[0], alone / static_cast<double>(tested.size()),
                                      metric.worsening(std::log(each->ratio)) < -each->limit);
    std::vector<Estimated> further(tests.size() - 1, *each);
    answer(tests[0], priors[kind_of(tests, 0)], alone, among_all, metric, *each);
    for (size_t place = 1; Estimated & other : further) {
      answer(tests[place], priors[kind_of(tests, place)], alone, among_all, metric, other);
      if (finds_worse(other, *each, std::log1p(tests[0].evidence->limits.inconclusive_from)))
        *each = std::move(other);
      ++place;
    }
  }
  return estimates;
}

}  // namespace warpwatch
