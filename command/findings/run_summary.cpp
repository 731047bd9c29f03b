#include "command/findings/run_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/summary.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr size_t kMostFailures = 5;
constexpr size_t kMostFarFromLimit = 3;
// Shorter calls are mostly too small to fill the card, however good their kernels are.
constexpr double kLeastTimeForLimit = 100e3;
constexpr double kNearLimit = 0.7;
// Of a normal distribution, in deviations.
constexpr double kInterquartileRange = 1.349;

Measurement summary_of(const Series& series) {
  const Measurement* middle = series.is(Status::kMeasured) ? series.middle() : nullptr;
  if (middle == nullptr) {
    Measurement untimed = *series.representative;
    untimed.value = NAN;
    return untimed;
  }
  Measurement result = *middle;
  const std::vector<double> values = series.values();
  result.value = median(values);
  for (auto& [key, value] : result.counters) {
    const bool is_rate = key.ends_with("_per_second") || key == keys::kRooflineShare;
    if (is_rate && result.value > 0) value *= middle->value / result.value;
  }
  result.noise = values.size() > 1
                     ? robust_deviation(values) / result.value
                     : std::fmax(result.noise, result.counter(keys::kSpread) / kInterquartileRange);
  return result;
}

void add_overview(const Run& run, const std::vector<Measurement>& results,
                  std::vector<RunFinding>& findings) {
  const auto count = [&](Status status) {
    return std::ranges::count(results, status, &Measurement::status);
  };
  const auto skipped = count(Status::kSkipped) + count(Status::kNoGpu);
  findings.push_back(
      {fmt::format("{} from {}: {} failed and {} {} skipped.", counted(results.size(), "benchmark"),
                   counted(run.processes.size(), "process"), count(Status::kFailed), skipped,
                   skipped == 1 ? "was" : "were")});
  if (run.settings(keys::kLoad).contains(kSustained))
    findings.push_back({"Times on the device clock are under sustained load."});
  const auto unverified = std::ranges::count_if(
      results, [](const Measurement& each) { return each.has_label(kUnverifiedLabel); });
  if (unverified > 0)
    findings.push_back({fmt::format("{} of the results {} unverified.", unverified,
                                    unverified == 1 ? "is" : "are")});
}

void add_failures(const std::vector<Measurement>& results, std::vector<RunFinding>& findings) {
  size_t failures = 0;
  for (const Measurement& each : results) {
    if (each.status == Status::kFailed && ++failures <= kMostFailures)
      findings.push_back({.text = "failed: " + each.message, .benchmark = each.name});
  }
  if (failures > kMostFailures)
    findings.push_back(
        {fmt::format("{} more failed; search the page for \"failed\".", failures - kMostFailures)});
}

std::string faster_variant(const Measurement& slow, const std::vector<Measurement>& results) {
  const Measurement* fastest = &slow;
  for (const Measurement& each : results) {
    if (each.value < fastest->value && each.counter(keys::kRooflineShare) > 0 &&
        each.parts.family == slow.parts.family && each.parts.variant != slow.parts.variant &&
        each.parts.axes == slow.parts.axes)
      fastest = &each;
  }
  if (fastest == &slow) return "";
  return fmt::format("; {} takes {}", fastest->parts.variant,
                     format_seconds(fastest->value * 1e-9));
}

// The worst of each family, as a bad variant is bad at most of its shapes. A naive one is meant to
// be.
void add_furthest_from_limit(const std::vector<Measurement>& results,
                             std::vector<RunFinding>& findings) {
  std::multimap<double, const Measurement*> by_share;
  for (const Measurement& each : results) {
    const double share = each.counter(keys::kRooflineShare);
    if (each.value >= kLeastTimeForLimit && share > 0 && share < kNearLimit &&
        each.parts.variant != "naive")
      by_share.emplace(share, &each);
  }
  std::set<std::string> families;
  for (const auto& [share, each] : by_share) {
    if (!families.insert(each->parts.family).second) continue;
    findings.push_back(
        {.text = fmt::format("reaches {:.2g}% of the card's limit, and takes {}{}.", 100 * share,
                             format_seconds(each->value * 1e-9), faster_variant(*each, results)),
         .benchmark = each->name});
    if (families.size() == kMostFarFromLimit) break;
  }
}

}  // namespace

std::vector<Measurement> typical_results(const Run& run) {
  std::vector<Measurement> results;
  for (const auto& [name, series] : align({&run})) {
    results.push_back(summary_of(series[0]));
    results.back().name = name;
  }
  return results;
}

std::vector<RunFinding> leading_findings(const Run& run, const std::vector<Measurement>& results) {
  std::vector<RunFinding> findings;
  add_overview(run, results, findings);
  add_failures(results, findings);
  add_furthest_from_limit(results, findings);
  return findings;
}

}  // namespace warpwatch
