#include "command/model/card.h"

#include <algorithm>

#include "command/model/series.h"
#include "command/statistics/statistics.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// In bytes a nanosecond. A call that moves more than any link to a host does is within the card.
constexpr double kMostOverLink = 500;

double bytes_a_nanosecond(const Measurement& each) { return each.bytes / each.value; }

// The most that any call reached, if the context does not say.
double bandwidth_of(const Process& process) {
  if (const auto measured = parse_number(process.setting(keys::kReadBandwidth)))
    return *measured * 1e-9;
  double most = 0;
  for (const Measurement& each : process.measurements) {
    if (each.value > 0) most = std::max(most, bytes_a_nanosecond(each));
  }
  return most;
}

Aspect aspect_of(const Measurement& each, double bandwidth) {
  if (each.clock.empty()) return Aspect::kAnything;
  if (each.on_host_clock) return Aspect::kHost;
  if (each.crosses_link && each.kernels.empty() && bytes_a_nanosecond(each) < kMostOverLink)
    return Aspect::kLink;
  return each.bytes > 0 && bytes_a_nanosecond(each) > bandwidth / 2 ? Aspect::kMemory
                                                                    : Aspect::kArithmetic;
}

CardRow row_of(const Series& series, double bandwidth) {
  std::vector<double> clocks;
  size_t throttled = 0;
  for (const Measurement* each : series.measurements) {
    if (each->sm_clock_mhz > 0) clocks.push_back(each->sm_clock_mhz);
    if (each->throttled || std::ranges::count(each->labels, "throttled") > 0) ++throttled;
  }
  return {0, static_cast<float>(median(series.values())), static_cast<float>(median(clocks)),
          2 * throttled > series.measurements.size(), aspect_of(*series.representative, bandwidth)};
}

}  // namespace

int Catalogue::number_of(const std::string& name) {
  const auto [place, is_new] = numbers_.try_emplace(name, names_.size());
  if (is_new) names_.push_back(name);
  return place->second;
}

std::string CardRecord::setting(const std::string& key) const {
  const auto found = context.find(key);
  return found == context.end() || found->second == kNotInUse ? "" : found->second;
}

std::string CardRecord::identity() const {
  if (!setting(keys::kGpuUuid).empty()) return setting(keys::kGpuUuid);
  if (setting(keys::kHostName).empty() || context.contains(keys::kGpuUuid)) return "";
  return setting(keys::kHostName) + ":" + setting(keys::kGpuIndex);
}

std::map<std::string, std::vector<Process>> split_by_card(std::vector<Process> processes) {
  std::map<std::string, std::vector<Process>> cards;
  for (Process& process : processes) {
    const std::string identity = CardRecord{.context = process.context}.identity();
    cards[identity].push_back(std::move(process));
  }
  if (cards.size() > 1 && cards.contains("")) {
    auto nameless = cards.extract("");
    std::ranges::move(nameless.mapped(), std::back_inserter(cards.begin()->second));
  }
  return cards;
}

CardRecord reduce_to_card(const std::vector<Process>& processes, Catalogue& catalogue) {
  CardRecord card{.context = processes.at(0).context};
  std::map<int, Series> benchmarks;
  for (const Process& process : processes) {
    if (!process.finished) card.failures.emplace(kWholeProgram, "its run was cut short");
    for (const Measurement& each : process.measurements) {
      if (each.status >= Status::kNoGpu) card.failures.emplace(each.name, each.message);
      benchmarks[catalogue.number_of(each.name)].add(each);
    }
  }
  const double bandwidth = bandwidth_of(processes[0]);
  for (const auto& [number, series] : benchmarks) {
    card.rows.push_back(row_of(series, bandwidth));
    card.rows.back().benchmark = number;
  }
  return card;
}

}  // namespace warpwatch
