#include "command/compare/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "command/compare/weighing.h"
#include "command/explain/account.h"
#include "command/explain/explain.h"
#include "schema/trace.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

// A trace's row has changed only if that moves the total by this share of the threshold.
constexpr double kShareThatMatters = 0.2;

bool was_cut_short(const Run& run) {
  return !std::ranges::all_of(run.processes, &Process::finished);
}

bool ran_in_one_gate(const Run& base, const Run& changed) {
  const auto gates = base.settings(keys::kGate);
  return gates.size() == 1 && gates == changed.settings(keys::kGate);
}

bool has_value(const Series& series) {
  return std::ranges::any_of(series.measurements,
                             [](const Measurement* each) { return std::isfinite(each->value); });
}

const Measurement& any_measurement(const Aligned& benchmark) {
  return *(benchmark.runs[1].representative != nullptr ? benchmark.runs[1] : benchmark.runs[0])
              .representative;
}

double calls_of(const Series& series) {
  std::vector<double> calls;
  for (const Measurement* each : series.measurements) {
    if (std::isfinite(each->value)) calls.push_back(each->calls);
  }
  return calls.empty() ? 0 : median(calls);
}

// Zero if these are no traces.
double traced_total(const std::vector<Aligned>& benchmarks) {
  const auto total = std::ranges::find(benchmarks, kTraceTotal, &Aligned::name);
  return total != benchmarks.end() && has_value(total->runs[0]) ? median(total->runs[0].values())
                                                                : 0;
}

bool was_not_reached(const Measurement* each) { return each->message.starts_with(kNotReached); }

// Exit 0 needs every benchmark to be measured on both sides, or to be counted in the summary as
// something else. This sorts them, and leaves the measured ones to Weighing.
class Judge {
 public:
  Judge(const Run& base, const Run& changed, const JudgeOptions& options,
        const MachineChange& machine)
      : options_(options),
        interleaved_(ran_in_one_gate(base, changed)),
        base_cut_short_(was_cut_short(base)),
        changed_cut_short_(was_cut_short(changed)),
        machine_(machine),
        weighing_(options) {
    if (!options.disassemble) return;
    of_base_ = [&](const std::string& hash) { return options.disassemble(base, hash); };
    of_changed_ = [&](const std::string& hash) { return options.disassemble(changed, hash); };
  }

  std::vector<Judged> judge(const std::vector<Aligned>& benchmarks) {
    base_crashed_ = std::ranges::any_of(benchmarks, [](const Aligned& each) {
      return each.name == kWholeProgram && each.runs[0].is(Status::kFailed);
    });
    const double total = traced_total(benchmarks);
    std::vector<Judged> verdicts;
    verdicts.reserve(benchmarks.size());  // The weighing points into it.
    std::vector<std::pair<const Aligned*, bool>> judged_and_warn_only;
    for (const Aligned& benchmark : benchmarks) {
      if (!is_selected(benchmark)) continue;
      const std::string& name = any_measurement(benchmark).name;
      Limits limits = name == kWholeProgram ? Limits() : options_.policy.limits_for(name);
      if (is_traced(name) && limits.floor_ns == 0)
        limits.floor_ns = kShareThatMatters * limits.threshold * total;
      begin(benchmark, limits, verdicts.emplace_back());
      judged_and_warn_only.emplace_back(&benchmark, limits.warn_only);
    }
    weighing_.decide();
    for (size_t i = 0; const auto& [benchmark, warn_only] : judged_and_warn_only)
      conclude(*benchmark, warn_only, verdicts[i++]);
    std::ranges::stable_sort(verdicts, {}, [&](const Judged& each) {
      const double change = is_traced(each.name) ? time_added(each) : each.ratio - 1;
      return std::tuple(!each.fails, !each.open, each.verdict,
                        std::isnan(change) ? 0 : -options_.metric.worsening(change));
    });
    return verdicts;
  }

 private:
  [[nodiscard]] bool is_selected(const Aligned& benchmark) const {
    const std::string& name = any_measurement(benchmark).name;
    // No filter hides the crash of the new program. The base's is a warning.
    if (name == kWholeProgram) return benchmark.runs[1].representative != nullptr;
    if (!options_.filter.matches(name)) return false;
    // Most benchmarks lack most counters.
    return options_.metric.is_time() || std::ranges::any_of(benchmark.runs, [](const Series& side) {
             return has_value(side) ||
                    (side.representative != nullptr && !side.is(Status::kMeasured));
           });
  }

  void begin(const Aligned& benchmark, const Limits& limits, Judged& judged) {
    const Series& base = benchmark.runs[0];
    const Series& changed = benchmark.runs[1];
    judged.name = benchmark.name;
    judged.family = any_measurement(benchmark).parts.family;
    judged.threshold = limits.threshold;
    judged.base_values = base.values();
    judged.changed_values = changed.values();
    judged.base = median(judged.base_values);
    judged.changed = median(judged.changed_values);
    if (is_traced(judged.name)) {
      judged.base_calls = calls_of(base);
      judged.changed_calls = calls_of(changed);
      if (judged.has_both_sides() && judged.base_calls != judged.changed_calls)
        add_note(judged, fmt::format("{:.0f} calls became {:.0f}", judged.base_calls,
                                     judged.changed_calls));
    }
    if (options_.gating && base.representative != nullptr)
      judged.listed_in_base = base.representative->listed_name();
    if (options_.gating && changed.representative != nullptr)
      judged.listed_in_changed = changed.representative->listed_name();
    if (!judged.has_both_sides()) {
      judge_absence(base, changed, judged);
      return explain_benchmark(base, changed, judged);
    }
    explain_benchmark(base, changed, judged);
    if (base.is(Status::kFailed) && !changed.is(Status::kFailed)) {
      add_note(judged, "it also failed in the base: " + base.representative->message);
    }
    weighing_.add(judged, Evidence(base, changed, interleaved_ || options_.paired), limits,
                  machine_);
  }

  void judge_absence(const Series& base, const Series& changed, Judged& judged) const {
    if (changed.representative == nullptr) {
      judged.verdict = Verdict::kRemoved;
      // What a killed run did not reach was not removed on purpose.
      judged.fails = options_.policy.fail_on_removed || changed_cut_short_;
    } else if (!judged.changed_values.empty()) {
      judged.verdict = Verdict::kAdded;
      explain_missing_base(base, judged);
    } else if (changed.is(Status::kMeasured)) {
      judged.verdict = Verdict::kUnsure;
      judged.open = !judged.base_values.empty();
      judged.note = fmt::format("the new side has no finite {}", options_.metric.key);
    }
  }

  // It is new only if the base had its chance to run it.
  void explain_missing_base(const Series& base, Judged& judged) const {
    if (base.representative == nullptr) {
      judged.open = base_cut_short_;
      if (judged.open) judged.note = "the base was cut short, and may have had it";
    } else if (base.is(Status::kMeasured)) {
      judged.note = fmt::format("the base has no finite {}", options_.metric.key);
    } else {
      // One failure may be chance, where trouble or --rounds kept the other tries from coming.
      const auto not_reached = std::ranges::count_if(base.measurements, was_not_reached);
      const bool lacked_tries = (not_reached > 0 || base_crashed_ || interleaved_) &&
                                std::ssize(base.measurements) - not_reached < 2;
      judged.open = lacked_tries || base.is(Status::kNoGpu);
      judged.note = "did not run in the base: " + base.representative->message;
    }
  }

  // Trouble on the new side outranks what its other processes measured, unless that is a
  // regression.
  void judge_trouble(const Series& base, const Series& changed, Judged& judged) const {
    const bool ran_before = !judged.base_values.empty();
    Verdict verdict = Verdict::kSkipped;
    if (changed.is(Status::kFailed)) {
      verdict = Verdict::kFailed;
      const bool known =
          base.is(Status::kFailed) && !std::ranges::all_of(base.measurements, was_not_reached) &&
          (!ran_before || !judged.changed_values.empty()) && judged.name != kWholeProgram;
      judged.fails |= options_.gating || !known;
      add_note(judged, (base.is(Status::kFailed) ? "fails in the base too: " : "") +
                           changed.representative->message);
    } else {
      judged.newly_skipped = ran_before;
      judged.skipped_before = base.is(Status::kSkipped) && changed.is(Status::kSkipped);
      judged.fails |= ran_before && (options_.gating || changed.is(Status::kNoGpu));
      add_note(judged, (ran_before ? "ran in the base, but not now: " : "") +
                           changed.representative->message);
    }
    if (judged.verdict != Verdict::kSlower) judged.verdict = verdict;
    judged.looks_unchanged = false;
  }

  void conclude(const Aligned& benchmark, bool warn_only, Judged& judged) const {
    const Series& changed = benchmark.runs[1];
    if (changed.representative != nullptr && !changed.is(Status::kMeasured))
      judge_trouble(benchmark.runs[0], changed, judged);
    judged.fails |= judged.verdict == Verdict::kSlower ||
                    (judged.verdict == Verdict::kUnsure && options_.policy.fail_on_unsure);
    if (warn_only && (judged.fails || judged.open)) {
      add_note(judged, "only warns, by the policy");
      judged.looks_unchanged = false;
    }
    judged.fails &= !warn_only;
    judged.open &= !warn_only && !judged.fails;
    explain_cause(benchmark.runs[0], changed, of_base_, of_changed_, judged);
  }

  const JudgeOptions& options_;
  bool interleaved_, base_cut_short_, changed_cut_short_;
  bool base_crashed_ = false;
  const MachineChange& machine_;
  Weighing weighing_;
  Disassembly of_base_, of_changed_;
};

std::vector<FamilyMean> family_means(const std::vector<Judged>& benchmarks) {
  std::map<std::string_view, std::vector<double>> ratios;
  for (const Judged& each : benchmarks) {
    if (each.ratio > 0 && !is_part_of_trace(each.name)) ratios[each.family].push_back(each.ratio);
  }
  std::vector<FamilyMean> means;
  means.reserve(ratios.size());
  for (const auto& [family, values] : ratios) {
    means.push_back({std::string(family), std::exp(summarise_logs(values).mean), values.size()});
  }
  return means;
}

std::string why_nothing_compares(const Comparison& comparison) {
  if (comparison.benchmarks.empty())
    return fmt::format("no benchmark that passes the filter has {}", comparison.metric.key);
  for (const Judged& each : comparison.benchmarks) {
    if (!each.note.empty())
      return fmt::format("none has a result on both sides; {}: {}", each.name, each.note);
  }
  return "they have no benchmark's name in common";
}

void require_something_compared(Comparison& comparison) {
  const bool informative = std::ranges::any_of(comparison.benchmarks, [](const Judged& each) {
    return each.has_both_sides() ||
           (each.fails && (each.verdict == Verdict::kFailed || each.verdict == Verdict::kSkipped));
  });
  const bool has_metric = comparison.metric.is_time() ||
                          std::ranges::any_of(comparison.benchmarks, [](const Judged& each) {
                            return !each.base_values.empty() || !each.changed_values.empty() ||
                                   each.name == kWholeProgram;
                          });
  if (!has_metric) comparison.benchmarks.clear();
  if (informative && has_metric) return;
  throw InputError(fmt::format("nothing to compare between {} and {}: {}", comparison.base_label,
                               comparison.changed_label, why_nothing_compares(comparison)));
}

void warn_of_idle_rules(const Policy& policy, const std::vector<Aligned>& benchmarks,
                        Comparison& comparison) {
  for (const PolicyRule& rule : policy.rules) {
    const auto matches = [&](const Aligned& each) {
      return rule.pattern.matches(any_measurement(each).name);
    };
    if (rule.optional || std::ranges::any_of(benchmarks, matches)) continue;
    comparison.warnings.push_back(
        fmt::format("the policy's rule '{}' matches no benchmark", rule.pattern.expression()));
  }
}

void add_doubts(const Run& base, const Run& changed, Comparison& comparison) {
  const auto none_finished = [](const Run& run) {
    return std::ranges::none_of(run.processes, &Process::finished);
  };
  if (none_finished(base) && none_finished(changed)) {
    comparison.doubts.emplace_back(
        "Both sides were cut short, so what neither reached is unknown.");
  }
  const auto seems_better = [](const Judged& each) {
    return each.verdict == Verdict::kFaster ||
           (each.verdict == Verdict::kUnsure && each.suspicion < -std::log1p(each.threshold));
  };
  if (comparison.metric.direction_is_guess &&
      std::ranges::any_of(comparison.benchmarks, seems_better)) {
    comparison.doubts.push_back(
        fmt::format("{} moved, and its name does not say which way is better: give --better=lower "
                    "or --better=higher.",
                    comparison.metric.key));
  }
}

}  // namespace

Comparison judge(const Run& base, const Run& changed, const JudgeOptions& options) {
  require_one_load({&base, &changed});
  const std::vector<Aligned> benchmarks = align({&base, &changed});
  // Sides that ran in turn had the same machine.
  const MachineChange machine = ran_in_one_gate(base, changed)
                                    ? MachineChange()
                                    : MachineChange(base, changed, benchmarks, options.metric);
  Comparison comparison{.base_label = base.label,
                        .changed_label = changed.label,
                        .metric = options.metric,
                        .threshold = options.policy.limits.threshold,
                        .benchmarks = Judge(base, changed, options, machine).judge(benchmarks)};
  require_something_compared(comparison);
  account_for_total(comparison);
  comparison.machine = machine.statements();
  for (const char* load : {kBurst, kSustained}) {
    if (changed.settings(keys::kLoad).contains(load)) comparison.load = load;
  }
  comparison.families = family_means(comparison.benchmarks);
  explain_autotuning(changed, comparison);
  explain_environment(base, changed, comparison);
  warn_of_idle_rules(options.policy, benchmarks, comparison);
  add_doubts(base, changed, comparison);
  return comparison;
}

}  // namespace warpwatch
