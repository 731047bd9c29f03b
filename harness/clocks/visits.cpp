#include "harness/clocks/visits.h"

#include <algorithm>
#include <cmath>

#include "schema/keys.h"
#include "support/host_speed.h"

namespace warpwatch {
namespace {

TimeAndLoop steady_of(const Result& visit) {
  return {visit.counters.at(keys::kSteadyNs), visit.counters.at(keys::kReferenceNs)};
}

// Keeps those of the quieter visit, and restates both `visits` over them.
void join_steady_times(Result first, Result& second) {
  const TimeAndLoop quieter =
      std::ranges::min({steady_of(first), steady_of(second)}, {}, &TimeAndLoop::disturbance);
  for (Result* each : {&first, &second}) {
    for (auto& [time, loop] : each->visits) {
      time *= steady_of(*each).time / quieter.time;
      loop *= steady_of(*each).reference / quieter.reference;
    }
  }
  second.visits.insert(second.visits.begin(), first.visits.begin(), first.visits.end());
  second.counters[keys::kSteadyNs] = quieter.time;
  second.counters[keys::kReferenceNs] = quieter.reference;
}

}  // namespace

bool visits_twice(const Case& benchmark_case, const Options& options) {
  const Clock clock = benchmark_case.clock();
  return benchmark_case.variant->revisited && !options.profile && options.exact_samples == 0 &&
         (clock == Clock::kHost || clock == Clock::kPlainEvents);
}

bool needs_second_visit(const Result& first, const Options& options) {
  const SamplingRule rule = options.sampling_rule(Clock::kHost);
  return first.outcome == Outcome::kMeasured &&
         first.counters.at(keys::kSteadyNs) < 1e9 * std::max(rule.budget_seconds, rule.min_seconds);
}

Result join_visits(const Result& first, Result second) {
  if (first.outcome != Outcome::kMeasured) return first;
  if (second.outcome != Outcome::kMeasured) return second;
  const auto join = [&](std::initializer_list<const char*> names, auto combine) {
    for (const char* name : names) {
      if (first.counters.contains(name))
        second.counters[name] = combine(first.counters.at(name), second.counters[name]);
    }
  };
  // Unlike the arithmetic mean, it keeps each rate in step with the time.
  const auto between = [](double one, double other) { return std::sqrt(one * other); };
  second.seconds = between(first.seconds, second.seconds);
  second.host_seconds = between(first.host_seconds, second.host_seconds);
  join({keys::kFlopsPerSecond, keys::kBytesPerSecond, keys::kItemsPerSecond}, between);
  join({keys::kSamples, keys::kThrottledSamples}, std::plus());
  join({keys::kMeanNs, keys::kSpread}, [](double one, double other) { return (one + other) / 2; });
  join({keys::kPrecision}, [](double one, double other) { return std::hypot(one, other) / 2; });
  join_steady_times(first, second);
  if (first.stop != "precision") second.stop = first.stop;
  for (const std::string& flag : first.flags) {
    if (std::ranges::count(second.flags, flag) == 0) second.flags.push_back(flag);
  }
  return second;
}

}  // namespace warpwatch
