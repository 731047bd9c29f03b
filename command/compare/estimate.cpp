#include "command/compare/estimate.h"

#include "command/compare/quantities.h"

namespace warpwatch {
namespace {

constexpr size_t kFewestForPrior = 10;
// A single run on a CPU has to differ by this much noise to raise an alarm.
constexpr double kLoneCpuDeviation = 0.025;
// How far from all the others a lone process can be.
constexpr double kLoneLuck = 0.3;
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
  return tests_of(evidence, field, estimate);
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
  estimate.tested = found;
  estimate.alpha = std::abs(estimate.worsening) > estimate.limit ? alpha : alone;
  try_capped(test, prior, alpha, metric, estimate);
  for (const Test& other : test.noisier) try_capped(other, prior, alpha, metric, estimate);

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
  if (first.significant && first.worsening > first.limit && first.ratio >= 1) return false;
  if (further.worsening <= further.limit) return false;
  if (further.significant) return true;
  // Of two that are undecided, the first knows better, unless much is at stake.
  if (first.worsening >= large) return false;
  return further.worsening >= large ||
         (first.worsening <= first.limit && further.worsening > further.margin / 2);
}

}  // namespace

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
  std::vector<Claim> claims;
  for (const auto& [tests, each] : tested) {
    for (size_t place = 0; place < tests.size() && !tests[0].noise_is_assumed; ++place) {
      const Difference found = tests[place].difference(priors[kind_of(tests, place)]);
      claims.push_back({found.p_value(each->limit), tests[place].share});
    }
  }
  const double alone = kErrorRate / looks;
  const double among_all = level_for_each(std::move(claims), alone);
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
