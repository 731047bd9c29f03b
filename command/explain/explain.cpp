#include "command/explain/explain.h"

#include <fmt/format.h>

#include "command/compare/steps.h"
#include "command/explain/account.h"
#include "command/explain/cause.h"
#include "command/explain/environment.h"
#include "command/explain/wall_account.h"
#include "support/summary.h"

namespace warpwatch {
namespace {

struct Outputs {
  std::set<std::string> hashes;
  std::vector<double> errors;
  size_t processes = 0;

  explicit Outputs(const Series& series) {
    for (const Measurement* each : series.measurements) {
      if (each->output_hash.empty()) continue;
      ++processes;
      hashes.insert(each->output_hash);
      if (std::isfinite(each->relative_error)) errors.push_back(each->relative_error);
    }
  }

  // As sums by atomics do.
  [[nodiscard]] bool vary() const { return hashes.size() > 1 || hashes.contains(kVaries); }
};

void explain_outputs(const Outputs& before, const Outputs& after, Reasons& reasons) {
  // The largest error moves by less than this with the order of a sum.
  constexpr double kLessAccurate = 2;
  if (before.hashes.empty() || after.hashes.empty()) return;
  const bool was_steady = !before.vary() && (before.processes > 1 || !after.vary());
  if (was_steady && before.hashes != after.hashes)
    reasons.add(why::kOutputChanged,
                after.vary() ? "now differs from run to run" : "has other bits");
  if (before.errors.empty() || after.errors.empty()) return;
  const double was = std::ranges::max(before.errors);
  const double now = std::ranges::min(after.errors);
  if (now > kLessAccurate * was) reasons.add(why::kLessAccurate, NAN, was, now);
}

void explain_labels(const std::vector<Series>& sides, Judged& judged) {
  std::map<std::string, std::set<size_t>> sides_with;
  for (const size_t side : {0, 1}) {
    for (const Measurement* each : sides[side].measurements) {
      for (const std::string& label : each->labels) sides_with[label].insert(side);
    }
  }
  for (const auto& [label, which] : sides_with) {
    const char* one = which.contains(0) ? "the base was " : "the new side was ";
    judged.reasons.add(why::kLabel, (which.size() == 2 ? "both sides were " : one) + label);
    judged.labels.push_back(label);
  }
}

void explain_clock(const std::vector<Series>& sides, const Metric& metric, Judged& judged) {
  constexpr double kClockChange = 0.02;  // A move by less is its noise.
  const auto clock_of = [](const Series& side) {
    const auto has_clock = [](const Measurement& each) { return each.sm_clock_mhz > 0; };
    return median(side.where(has_clock).values(&Measurement::sm_clock_mhz));
  };
  const double before = clock_of(sides[0]);
  const double after = clock_of(sides[1]);
  const double slowing = std::log(before / after);
  if (std::abs(slowing) > kClockChange && slowing * metric.worsening(judged.ratio - 1) > 0 &&
      judged.verdict != Verdict::kSame && !sides[0].representative->clock.empty())
    judged.reasons.add(why::kClockMoved, before / after, before, after);
}

// It excuses nothing, as the thread that takes the core may be the new driver's.
void explain_host(const std::vector<Series>& sides, Judged& judged) {
  constexpr double kLoopChange = 1.05;
  const auto loop_of = [](const Series& side) {
    const auto has_loop = [](const Measurement& each) { return each.reference_ns > 0; };
    return median(side.where(has_loop).values(&Measurement::reference_ns));
  };
  if (judged.verdict != Verdict::kSlower && !judged.open) return;
  if (const double ratio = loop_of(sides[1]) / loop_of(sides[0]); ratio > kLoopChange)
    judged.reasons.add(why::kHostMoved, ratio);
}

std::vector<FamilyMean> family_means(const std::vector<Judged>& benchmarks) {
  std::map<std::string_view, std::vector<double>> ratios;
  for (const Judged& each : benchmarks) {
    if (each.ratio > 0 && (each.role == Role::kBenchmark || each.role == Role::kTraceTotal))
      ratios[each.family].push_back(each.ratio);
  }
  std::vector<FamilyMean> means;
  means.reserve(ratios.size());
  for (const auto& [family, values] : ratios)
    means.push_back({std::string(family), geometric_mean(values), values.size()});
  return means;
}

}  // namespace

Comparison compare(const Run& given_base, const Run& given_changed, const JudgeOptions& options) {
  const MatchedRuns matched({&given_base, &given_changed},
                            options.device_only || options.metric.key != keys::kRealTime);
  const Run& base = *matched.runs[0];
  const Run& changed = *matched.runs[1];
  const std::vector<Aligned> benchmarks = align({&base, &changed});
  Comparison comparison = judge(base, changed, benchmarks, options);
  std::ranges::copy(matched.reasons, std::back_inserter(comparison.reasons));
  const auto instructions_of = [&](size_t side, const KernelLaunch& kernel) {
    return options.instructions_of
               ? options.instructions_of(side == 0 ? given_base : given_changed, kernel.code_hash)
               : InstructionMix();
  };
  const bool is_gate = !changed.settings(keys::kGate).empty();
  for (Judged& each : comparison.benchmarks) {
    const std::vector<Series>& sides = benchmarks[each.index].runs;
    if (is_gate && sides[0].size() > 0)
      each.listed_in_base = sides[0].representative->listed_name();
    if (is_gate && sides[1].size() > 0)
      each.listed_in_changed = sides[1].representative->listed_name();
    explain_outputs(Outputs(sides[0]), Outputs(sides[1]), each.reasons);
    explain_labels(sides, each);
    explain_clock(sides, options.metric, each);
    explain_host(sides, each);
    explain_cause(sides[0], sides[1], instructions_of, each);
  }
  account_for_total(benchmarks, comparison);
  account_for_wall(benchmarks, comparison);
  for (const char* load : {kBurst, kSustained}) {
    if (changed.settings(keys::kLoad).contains(load)) comparison.load = load;
  }
  comparison.families = family_means(comparison.benchmarks);
  explain_autotuning(changed, comparison);
  explain_environment(base, changed, comparison);
  for (const PolicyRule& rule : options.policy.rules) {
    const auto matches = [&](const Aligned& each) {
      return rule.pattern.matches(each.example().name);
    };
    if (rule.optional || std::ranges::any_of(benchmarks, matches)) continue;
    comparison.warnings.push_back(
        fmt::format("the policy's rule '{}' matches no benchmark", rule.pattern.expression()));
  }
  return comparison;
}

}  // namespace warpwatch
