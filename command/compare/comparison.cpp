#include "command/compare/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command/statistics/statistics.h"
#include "schema/trace.h"

namespace warpwatch {
namespace {

std::string range_of_counts(const std::vector<Judged>& benchmarks,
                            std::vector<double> Judged::* side) {
  size_t least = SIZE_MAX;
  size_t most = 0;
  for (const Judged& each : benchmarks) {
    if (!each.has_both_sides()) continue;
    least = std::min(least, (each.*side).size());
    most = std::max(most, (each.*side).size());
  }
  return least >= most ? fmt::to_string(most) : fmt::format("{} to {}", least, most);
}

std::string could_have_missed(const Comparison& comparison, const Judged& blindest) {
  std::vector<double> factors;
  for (const Judged& each : comparison.benchmarks) {
    if (!std::isnan(each.could_miss) && !is_part_of_trace(each.name))
      factors.push_back(each.could_miss);
  }
  const std::string typical = format_change(median(factors));
  const std::string worst = format_change(blindest.could_miss);
  const std::string start =
      fmt::format("It could have missed a {} of up to {}",
                  comparison.metric.is_time() ? "slowdown" : "worsening", worst);
  if (factors.size() > 1 && typical == worst) return start + ".";
  return fmt::format(
      "{} in {}{}.", start, blindest.name,
      factors.size() > 2 ? fmt::format("; in half of the benchmarks, of {} at most", typical) : "");
}

}  // namespace

std::string format_change(double ratio) {
  if (std::isnan(ratio)) return "";
  if (ratio >= 10 || ratio < 0.01) return fmt::format("{:.3g}x", ratio);
  const double percent = (ratio - 1) * 100;
  return fmt::format("{:+.1f}%", std::abs(percent) < 0.05 ? 0 : percent);
}

bool Comparison::fails() const { return std::ranges::any_of(benchmarks, &Judged::fails); }

Conclusion Comparison::conclusion() const {
  if (fails()) return Conclusion::kFail;
  return doubts.empty() && std::ranges::none_of(benchmarks, &Judged::open)
             ? Conclusion::kPass
             : Conclusion::kInconclusive;
}

size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(benchmarks, verdict, &Judged::verdict);
}

std::string Comparison::summary() const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < kVerdictNames.size(); ++i) {
    const size_t found = count(static_cast<Verdict>(i));
    if (found > 0) parts.push_back(fmt::format("{} {}", found, kVerdictNames.at(i)));
  }
  return fmt::format("{}: {}", name_of(conclusion()), fmt::join(parts, ", "));
}

std::string Comparison::evidence() const {
  std::string text = fmt::format("Processes: {} of the base, {} of the new.",
                                 range_of_counts(benchmarks, &Judged::base_values),
                                 range_of_counts(benchmarks, &Judged::changed_values));
  if (!load.empty()) text += fmt::format(" Load: {}.", load);
  if (!metric.is_time())
    text += fmt::format(" A {} value is taken as better{}.",
                        metric.higher_is_better ? "higher" : "lower",
                        metric.direction_is_guess ? ", which is a guess; --better sets it" : "");
  if (std::ranges::any_of(benchmarks, &Judged::weak)) {
    text +=
        " Weak evidence: with so few, the noise between processes had to be assumed. Record five "
        "a side with warpwatch record.";
  }
  return text;
}

const Judged* Comparison::blindest() const {
  const Judged* found = nullptr;
  for (const Judged& each : benchmarks) {
    if (is_part_of_trace(each.name)) continue;  // The total says what could have been missed.
    if (each.could_miss > (found == nullptr ? 0 : found->could_miss)) found = &each;
  }
  return found;
}

std::vector<std::string> Comparison::caveats() const {
  std::vector<std::string> lines = doubts;
  lines.insert(lines.end(), machine.begin(), machine.end());
  if (!ending.empty()) lines.push_back(ending);
  if (const auto open = std::ranges::count_if(benchmarks, &Judged::open); open > 0) {
    lines.push_back(fmt::format("{} may hide a regression, first {}.", open,
                                std::ranges::find_if(benchmarks, &Judged::open)->name));
  }
  if (const Judged* worst = blindest()) lines.push_back(could_have_missed(*this, *worst));
  std::vector<std::string> labelled;
  for (const char* label : {kUnverifiedLabel, kUnheldLabel, kBelowResolutionLabel}) {
    const auto found = std::ranges::count_if(
        benchmarks, [&](const Judged& each) { return std::ranges::count(each.labels, label) > 0; });
    if (found > 0) labelled.push_back(fmt::format("{} {}", found, label));
  }
  if (!labelled.empty())
    lines.push_back(fmt::format("Labelled on either side: {}.", fmt::join(labelled, ", ")));
  const auto changed = std::ranges::count_if(benchmarks, &Judged::output_changed);
  const auto coarser = std::ranges::count_if(benchmarks, &Judged::less_accurate);
  if (changed + coarser > 0) {
    lines.push_back(
        fmt::format("Outputs: {} with other bits, {} less accurate.", changed, coarser));
  }
  const auto compared = std::ranges::count_if(benchmarks, [](const Judged& each) {
    return !std::isnan(each.could_miss) || each.verdict == Verdict::kSlower;
  });
  lines.push_back(fmt::format("Compared {} of {}; {} vanished and {} newly skipped.", compared,
                              benchmarks.size(), count(Verdict::kRemoved),
                              std::ranges::count_if(benchmarks, &Judged::newly_skipped)));
  return lines;
}

}  // namespace warpwatch
