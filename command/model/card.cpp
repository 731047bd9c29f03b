#include "command/model/card.h"

#include <algorithm>
#include <mutex>

#include "command/model/series.h"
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

Aspect aspect_of(const Series& series, double bandwidth) {
  const Measurement& first = *series.representative;
  if (first.timing == Timing::kUnknown || first.role == Role::kTraceTotal) return Aspect::kAnything;
  if (first.timing == Timing::kHost) return Aspect::kHost;
  if (first.timing == Timing::kLink && first.kernels.empty()) return Aspect::kLink;
  if (first.bytes > 0 && bytes_a_nanosecond(first) > bandwidth / 2) return Aspect::kMemory;
  const Series throttled = series.where([](auto& each) { return each.has_label(kThrottledLabel); });
  return 2 * throttled.size() > series.size() ? Aspect::kPower : Aspect::kArithmetic;
}

const std::string* interned(const std::string& name) {
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::scoped_lock lock(mutex);
  return &*names.insert(name).first;
}

}  // namespace

std::map<std::string, std::vector<Process>> split_by_card(std::vector<Process> processes) {
  std::map<std::string, std::vector<Process>> cards;
  for (Process& process : processes) cards[card_in(process.context)].push_back(std::move(process));
  if (cards.size() > 1 && cards.contains("")) {
    auto nameless = cards.extract("");
    std::ranges::move(nameless.mapped(), std::back_inserter(cards.begin()->second));
  }
  return cards;
}

CardRecord reduce_to_card(const std::vector<Process>& processes) {
  CardRecord card{.context = processes.at(0).context};
  std::map<std::string_view, Series> benchmarks;
  for (const Process& process : processes) {
    if (!process.finished) card.failures.emplace(kWholeProgram, "its run was cut short");
    card.lost_records |= process.lost_records;
    for (const Measurement& each : process.measurements) {
      if (each.status >= Status::kNoGpu) card.failures.emplace(each.name, each.message);
      // Wall time is as much the host's as the card's.
      if (!each.is_wall_time()) benchmarks[each.name].add(each);
    }
  }
  const double bandwidth = bandwidth_of(processes[0]);
  std::vector<double> clocks;
  for (const auto& [name, series] : benchmarks) {
    const Measurement& first = *series.representative;
    const Aspect aspect = aspect_of(series, bandwidth);
    const auto value = static_cast<float>(median(series.values()));
    card.rows.push_back({interned(first.name), value, first.is_short(), aspect, first.role});
    if (first.role == Role::kTraceTotal) card.traced_calls = series.calls();
    if ((aspect == Aspect::kArithmetic || aspect == Aspect::kPower) && first.sm_clock_mhz > 0)
      clocks.push_back(first.sm_clock_mhz);
  }
  card.sm_clock_mhz = median(clocks);
  card.throttled_share =
      static_cast<double>(std::ranges::count(card.rows, Aspect::kPower, &CardRow::aspect)) /
      std::fmax(clocks.size(), 1);
  return card;
}

}  // namespace warpwatch
