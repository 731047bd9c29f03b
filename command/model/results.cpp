#include "command/model/results.h"

#include <algorithm>

#include "support/text.h"

namespace warpwatch {

std::vector<KernelLaunch> Measurement::launches() const {
  std::vector<KernelLaunch> all = kernels;
  all.insert(all.end(), transfers.begin(), transfers.end());
  return all;
}

double Measurement::counter(std::string_view key) const {
  const auto found = std::ranges::find(counters, key, &decltype(counters)::value_type::first);
  return found == counters.end() ? NAN : found->second;
}

std::string Process::setting(const std::string& key) const {
  const auto found = context.find(key);
  return found == context.end() ? "" : found->second;
}

void Process::mark_round() {
  const double round = parse_number(setting(keys::kRound)).value_or(-1);
  const bool subset = setting(keys::kSubset) == "true";
  for (Measurement& each : measurements) {
    each.round = static_cast<int>(std::clamp(round, -1.0, 1e9));
    each.in_subset = subset;
  }
}

std::set<std::string> Run::settings(const std::string& key) const {
  std::set<std::string> values;
  for (const Process& process : processes) values.insert(process.setting(key));
  values.erase("");
  return values;
}

}  // namespace warpwatch
