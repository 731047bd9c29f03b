#include "command/model/results.h"

#include <fmt/format.h>

#include "support/input_error.h"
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

int Measurement::launch_count() const {
  int count = 0;
  for (const KernelLaunch& kernel : kernels) count += kernel.launches;
  return count;
}

const Measurement* Process::crash() const {
  const auto found = std::ranges::find(measurements, kWholeProgram, &Measurement::name);
  return found == measurements.end() ? nullptr : &*found;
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

void require_one_load(const std::vector<const Run*>& runs) {
  std::map<std::string, std::string> first_with;
  for (const Run* run : runs) {
    for (const Process& process : run->processes) {
      const std::string load = process.setting(keys::kLoad);
      // Results from before the flag have no such key. Another program's may mean anything by it.
      if (load == kSustained || load == kBurst) first_with.try_emplace(load, run->label);
      if (load.empty() && process.context.contains(keys::kResultsFormat))
        first_with.try_emplace(kBurst, run->label);
    }
  }
  if (first_with.size() < 2) return;
  throw InputError(
      fmt::format("{} has burst load and {} has sustained load, which cannot be compared; run both "
                  "with the same --load",
                  first_with[kBurst], first_with[kSustained]));
}

}  // namespace warpwatch
