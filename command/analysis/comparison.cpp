#include "command/analysis/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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

}  // namespace

bool Comparison::fails() const { return std::ranges::any_of(benchmarks, &Judged::fails); }

size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(benchmarks, verdict, &Judged::verdict);
}

std::string Comparison::summary() const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < kVerdictNames.size(); ++i) {
    const size_t found = count(static_cast<Verdict>(i));
    if (found > 0) parts.push_back(fmt::format("{} {}", found, kVerdictNames.at(i)));
  }
  return fmt::format("{}: {}", fails() ? "FAIL" : "PASS", fmt::join(parts, ", "));
}

std::string Comparison::evidence() const {
  std::string text = fmt::format("Processes: {} of the base, {} of the new.",
                                 range_of_counts(benchmarks, &Judged::base_values),
                                 range_of_counts(benchmarks, &Judged::changed_values));
  if (!metric.is_time())
    text += fmt::format(" A {} value is taken as better.",
                        metric.higher_is_better ? "higher" : "lower");
  if (std::ranges::any_of(benchmarks, &Judged::weak)) {
    text +=
        " Weak evidence: so few do not show how processes differ, so that was assumed. Record five "
        "a side with warpwatch record.";
  }
  return text;
}

}  // namespace warpwatch
