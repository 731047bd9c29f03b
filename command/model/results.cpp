#include "command/model/results.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace warpwatch {

std::vector<double> Series::values() const {
  std::vector<double> found;
  for (const Measurement* each : measurements) {
    if (each->status == Status::kMeasured && std::isfinite(each->value))
      found.push_back(each->value);
  }
  return found;
}

NoiseHints Series::noise_hints() const {
  // Measured on reruns of unchanged code: processes differ by about twice as much as the
  // repetitions within one, and a benchmark whose repetitions or processes differ also drifts.
  constexpr double kBetweenOverWithin = 2;
  constexpr double kDriftOverWithin = 0.7;
  constexpr double kMostDrift = 0.0125;
  constexpr double kDriftOverBetween = 0.33;
  constexpr double kLeastAssumed = 0.01;
  constexpr double kLeastAssumedOnHostClock = 0.05;
  constexpr double kMedianOverMean = 1.25;  // Of their standard errors.

  if (measurements.empty()) return {};
  std::vector<double> noises(measurements.size());
  std::ranges::transform(measurements, noises.begin(), &Measurement::noise);
  const double within = median(std::move(noises));
  const bool on_host_clock = representative->on_host_clock;
  const LogSummary logs = summarise_logs(values());
  const double between = std::sqrt(logs.squares / (logs.count - 1));  // NaN for one process.
  const double drift = on_host_clock ? kMostDrift : std::min(kDriftOverWithin * within, kMostDrift);
  return {.assumed = std::max(kBetweenOverWithin * within,
                              on_host_clock ? kLeastAssumedOnHostClock : kLeastAssumed),
          .least = kMedianOverMean * within / std::sqrt(representative->repetitions),
          .drift = std::max(drift, between > 0 ? kDriftOverBetween * between : 0)};
}

std::vector<Aligned> align(const std::vector<const Run*>& runs) {
  std::vector<Aligned> aligned;
  std::unordered_map<std::string_view, size_t> places;
  for (size_t i = 0; i < runs.size(); ++i) {
    for (const Process& process : runs[i]->processes) {
      for (const Measurement& each : process.measurements) {
        const auto [place, is_new] = places.try_emplace(each.name, aligned.size());
        if (is_new) aligned.push_back({each.name, std::vector<Series>(runs.size())});
        Series& series = aligned[place->second].runs[i];
        series.measurements.push_back(&each);
        if (series.representative == nullptr || each.status > series.representative->status) {
          series.representative = &each;
        }
      }
    }
  }
  return aligned;
}

}  // namespace warpwatch
