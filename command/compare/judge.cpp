#include "command/compare/judge.h"

#include <fmt/format.h>

#include <ranges>

#include "command/compare/decide.h"
#include "command/compare/traces.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

bool is_selected(const Aligned& benchmark, const JudgeOptions& options) {
  // No filter hides the crash of the new program. The base's is a warning.
  if (benchmark.example().name == kWholeProgram) return benchmark.runs[1].size() > 0;
  // Most benchmarks lack most counters.
  return options.filter.matches(benchmark.example().name) &&
         (options.metric.is_time() || std::ranges::any_of(benchmark.runs, [](const Series& side) {
            return !side.values().empty() || (side.size() > 0 && !side.is(Status::kMeasured));
          }));
}

void require_something_compared(const Comparison& comparison) {
  const auto& rows = comparison.benchmarks;
  const bool is_time = comparison.metric.is_time();
  const bool has_metric = std::ranges::any_of(rows, [&](const Judged& each) {
    return (is_time ? each.base != 0 || each.changed != 0
                    : !std::isnan(std::fmax(each.base, each.changed))) ||
           each.name == kWholeProgram;
  });
  const bool informative = std::ranges::any_of(rows, [](const Judged& each) {
    return each.has_both_sides() || (each.fails && each.verdict != Verdict::kRemoved);
  });
  if (has_metric && informative) return;
  std::string problem = "they have no benchmark's name in common";
  for (const Judged& each : std::views::reverse(rows)) {
    if (!each.reasons.empty() && !each.reasons.back().detail.empty())
      problem = fmt::format("none has a result on both sides; {}: {}", each.name,
                            each.reasons.back().detail);
  }
  if (!has_metric) problem = "no benchmark that passes the filter has " + comparison.metric.key;
  throw InputError(fmt::format("nothing to compare between {} and {}: {}", comparison.base_label,
                               comparison.changed_label, problem));
}

bool seems_better(const Judged& each) {
  return each.verdict != Verdict::kSame && each.worsening < -std::log1p(each.threshold);
}

}  // namespace

Comparison judge(const Run& base, const Run& changed, const std::vector<Aligned>& benchmarks,
                 const JudgeOptions& options) {
  const Metric& metric = options.metric;
  Conditions conditions = conditions_of(base, changed, benchmarks, metric);
  conditions.paired |= options.paired;
  conditions.wariness = options.wariness;
  Comparison comparison{base.label, changed.label,     metric, options.policy.limits.threshold,
                        {},         conditions.reasons};
  std::vector<Evidence> evidence;
  comparison.benchmarks.reserve(benchmarks.size());
  std::map<Role, std::map<std::string, std::vector<TraceRow>>> traced;  // By program and card.
  for (size_t i = 0; i < benchmarks.size(); ++i) {
    const auto& [name, sides] = benchmarks[i];
    const Measurement& example = benchmarks[i].example();
    const bool selected = is_selected(benchmarks[i], options);
    if (example.role != Role::kBenchmark) {
      const Role role = example.is_wall_time() ? Role::kWall : example.role;
      traced[role][name.substr(std::min(example.name.size(), name.size()))].push_back(
          {&benchmarks[i], selected ? std::optional(evidence.size()) : std::nullopt});
    }
    if (!selected) continue;
    const Limits limits =
        example.name == kWholeProgram ? Limits() : options.policy.limits_for(example.name);
    evidence.push_back(validate(sides[0], sides[1], limits, conditions));
    comparison.benchmarks.push_back(
        {{}, {}, {}, name, example.parts.family, example.role, limits.threshold, i});
  }
  std::deque<TraceRules> traces;
  for (const auto& [source, total] : traced[Role::kTraceTotal]) {
    traces.emplace_back(total[0], traced[Role::kTracePart][source], traced[Role::kWall][source],
                        base, changed, conditions, comparison.reasons);
    if (metric.key == keys::kRealTime) traces.back().validate(conditions, evidence);
  }

  std::vector<Estimated> estimates = estimate(evidence, metric, options.looks);

  const auto decision_at = [&](size_t place) {
    return decide(evidence[place], estimates[place], metric);
  };
  for (const TraceRules& trace : traces) trace.pass_on(decision_at, evidence);
  for (size_t place = 0; Judged & each : comparison.benchmarks) {
    static_cast<Decision&>(each) = decision_at(place);
    static_cast<Change&>(each) = std::move(estimates[place++]);
  }
  std::ranges::stable_sort(comparison.benchmarks, {}, [&](const Judged& each) {
    const double change = each.role == Role::kBenchmark ? each.ratio - 1 : each.time_added();
    return std::tuple(!each.fails, !each.open, each.verdict, each.role != Role::kWall,
                      std::isnan(change) ? 0 : -metric.worsening(change));
  });
  require_something_compared(comparison);
  if (metric.direction_is_guess && std::ranges::any_of(comparison.benchmarks, seems_better))
    comparison.reasons.add(why::kUnknownDirection, metric.key);
  return comparison;
}

}  // namespace warpwatch
