#include "command/compare/steady_time.h"

#include <map>

namespace warpwatch {
namespace {

// Of their variances. A process's visits share some of the host's load.
constexpr double kProcessesOverVisits = 1.5;
constexpr Slope kUsualSlope{1, 0.7};

std::vector<double> scaled(const Scatter& times, const Slope& slope) {
  std::vector<double> found(times.values.size());
  std::ranges::transform(
      times.values, times.covariates, found.begin(),
      [&](double time, double loop) { return time / std::pow(loop, slope.value); });
  return found;
}

Test scaled(Test test, const Test& loops, const Slope& slope) {
  test.base = scaled({test.base, loops.base}, slope);
  test.changed = scaled({test.changed, loops.changed}, slope);
  test.doubt = slope.deviation * std::abs(loops.difference().estimate);
  return test;
}

// The host's frequency wanders over minutes. A call that only computes follows the fixed loop
// wholly, and one that waits for the card not at all, so the processes say how far this one does.
// That does what pairing a gate's rounds would, and leaves twice the degrees of freedom.
Test at_one_speed(Test test, const Test& loops, const std::vector<Scatter>& visits = {}) {
  std::vector<Scatter> groups = visits;
  groups.push_back({test.base, loops.base});
  groups.push_back({test.changed, loops.changed});
  const Slope slope = fit_slope(groups, kUsualSlope);
  test = scaled(std::move(test), loops, slope);
  std::vector<LogSummary> processes(visits.size());
  std::ranges::transform(visits, processes.begin(),
                         [&](const Scatter& each) { return summarise_logs(scaled(each, slope)); });
  test.among_visits = variance_of_means(processes);
  test.among_visits.value *= kProcessesOverVisits;
  return test;
}

// One worse value can bend the slope of both sides until it hides what the others prove.
Test by_slope_of_base(const Evidence& evidence) {
  const Test times = test_of(evidence, &Measurement::steady_ns);
  const Test loops = test_of(evidence, &Measurement::reference_ns);
  const std::vector<Scatter> base{{times.base, loops.base}};
  return scaled(times, loops, fit_slope(base, kUsualSlope));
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

}  // namespace

Test steadiest(const Evidence& evidence) {
  Test unscaled = test_of(evidence, &Measurement::steady_ns);
  if (unscaled.noise_is_assumed ||
      !all_have(evidence, [](auto* each) { return each->reference_ns > 0; }))
    return unscaled;
  std::multimap<double, Test> by_margin;
  const auto add = [&](Test way) {
    const double margin = way.difference().margin(kErrorRate);
    by_margin.emplace(margin, std::move(way));
  };
  add(std::move(unscaled));
  const bool are_cards = evidence.pairs_are_cards();
  add(at_one_speed(test_of(evidence, &Measurement::steady_ns, are_cards),
                   test_of(evidence, &Measurement::reference_ns, are_cards)));
  if (!are_cards && all_have(evidence, [](auto* each) { return !each->visits.times.empty(); }))
    add(over_visits(evidence));
  Test best = std::move(by_margin.extract(by_margin.begin()).mapped());
  // Between pairs, a capped test proves nothing.
  if (evidence.paired) return best;
  for (auto& [margin, way] : by_margin) best.noisier.push_back(std::move(way));
  best.noisier.push_back(by_slope_of_base(evidence));
  return best;
}

}  // namespace warpwatch
