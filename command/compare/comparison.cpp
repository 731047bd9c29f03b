#include "command/compare/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warpwatch {

bool Judged::is_unremarkable() const {
  if (role == Role::kStartUp && verdict == Verdict::kUnsure && !fails && !open) return true;
  return !reasons.has(why::kCountRose) &&
         (verdict == Verdict::kSame || looks_unchanged || reasons.has(why::kStillSkipped)) &&
         !fails && !open && !reasons.has(why::kOutputChanged) && !reasons.has(why::kLessAccurate) &&
         kernels_gone.empty() && kernels_new.empty();
}

size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(benchmarks, verdict, &Judged::verdict);
}

size_t Comparison::count(const Code& code) const {
  return std::ranges::count_if(benchmarks,
                               [&](const Judged& each) { return each.reasons.has(code); });
}

std::string Comparison::summary() const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < kVerdictNames.size(); ++i) {
    const size_t found = count(static_cast<Verdict>(i));
    if (found > 0) parts.push_back(fmt::format("{} {}", found, kVerdictNames.at(i)));
  }
  return fmt::format("{}: {}", name_of(conclusion()), fmt::join(parts, ", "));
}

}  // namespace warpwatch
