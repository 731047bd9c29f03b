#include "command/model/card.h"

#include <algorithm>

#include "command/model/series.h"
#include "command/statistics/summary.h"
#include "support/text.h"

namespace warpwatch {
namespace {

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
  if (each.timing == Timing::kUnknown || each.role == Role::kTraceTotal) return Aspect::kAnything;
  if (each.timing == Timing::kHost) return Aspect::kHost;
  if (each.timing == Timing::kLink && each.kernels.empty()) return Aspect::kLink;
  return each.bytes > 0 && bytes_a_nanosecond(each) > bandwidth / 2 ? Aspect::kMemory
                                                                    : Aspect::kArithmetic;
}

CardRow row_of(const Series& series, double bandwidth) {
  std::vector<double> clocks;
  size_t throttled = 0;
  for (const Measurement* each : series.measurements) {
    if (each->sm_clock_mhz > 0) clocks.push_back(each->sm_clock_mhz);
    if (each->has_label(kThrottledLabel)) ++throttled;
  }
  return {0,
          static_cast<float>(median(series.values())),
          static_cast<float>(median(clocks)),
          2 * throttled > series.measurements.size(),
          series.representative->is_short(),
          aspect_of(*series.representative, bandwidth),
          series.representative->role};
}

}  // namespace

int Catalogue::number_of(const std::string& name) {
  const auto [place, is_new] = numbers_.try_emplace(name, names_.size());
  if (is_new) names_.push_back(name);
  return place->second;
}

std::map<std::string, std::vector<Process>> split_by_card(std::vector<Process> processes) {
  std::map<std::string, std::vector<Process>> cards;
  for (Process& process : processes) cards[card_in(process.context)].push_back(std::move(process));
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
    card.lost_records |= process.lost_records;
    for (const Measurement& each : process.measurements) {
      if (each.status >= Status::kNoGpu) card.failures.emplace(each.name, each.message);
      benchmarks[catalogue.number_of(each.name)].add(each);
    }
  }
  const double bandwidth = bandwidth_of(processes[0]);
  for (const auto& [number, series] : benchmarks) {
    card.rows.push_back(row_of(series, bandwidth));
    card.rows.back().benchmark = number;
    if (card.rows.back().role == Role::kTraceTotal) card.traced_calls = series.calls();
  }
  return card;
}

}  // namespace warpwatch
