#include "harness/output/row.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "schema/keys.h"
#include "schema/time_units.h"
#include "support/summary.h"

namespace warpwatch {
namespace {

double reduce(std::vector<double> values, const std::string& statistic) {
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return NAN;
  std::ranges::sort(values);
  const size_t count = values.size();
  if (statistic == "median") return std::midpoint(values[(count - 1) / 2], values[count / 2]);
  const double mean = arithmetic_mean(values);
  if (statistic == "mean") return mean;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation = count > 1 ? std::sqrt(squares / static_cast<double>(count - 1)) : 0;
  if (statistic == "stddev") return deviation;
  return mean == 0 ? 0 : deviation / mean;
}

void add_outcome(const Row& row, Json& json) {
  const Result& result = row.result;
  if (result.outcome == Outcome::kMeasured) {
    if (result.clock.empty()) return;
    json[keys::kLabel] = row.stock ? row.stock->value(keys::kLabel, row.label()) : row.label();
    json[keys::kClock] = result.clock;
    if (!result.load.empty()) json[keys::kLoad] = result.load;
    json[keys::kStop] = result.stop;
    if (!row.stock) json[keys::kVerified] = std::ranges::count(result.flags, kUnverifiedLabel) == 0;
    if (!result.output_hash.empty()) json[keys::kOutputHash] = result.output_hash;
    if (!result.visits.empty() && row.statistic.empty()) json[keys::kVisits] = result.visits;
    if (!result.kernels.empty()) json[keys::kKernels] = nlohmann::json(result.kernels);
    if (!result.transfers.empty()) json[keys::kTransfers] = nlohmann::json(result.transfers);
    return;
  }
  // Set for a skip too, so that no reader takes the zero in real_time for a time.
  json[keys::kErrorOccurred] = true;
  json[keys::kErrorMessage] = row.error_message();
  if (result.outcome == Outcome::kFailed) return;
  json[keys::kSkipped] = true;
  json[keys::kSkipMessage] = result.message;
  if (result.outcome == Outcome::kNoGpu) json[keys::kNoGpu] = true;
}

}  // namespace

std::string Row::label() const {
  std::string text = stock ? stock->value(keys::kLabel, result.stop) : result.stop;
  for (const std::string& flag : result.flags) text += ", " + flag;
  return text;
}

std::string Row::error_message() const {
  return (result.outcome == Outcome::kFailed ? "" : "skipped: ") + result.message;
}

double Row::in_its_unit(double seconds) const {
  return relative ? seconds : seconds * (1e9 / nanoseconds_in(time_unit).value_or(NAN));
}

Result statistic_of(const std::vector<Result>& repetitions, const std::string& statistic) {
  std::vector<double> seconds;
  std::vector<double> host_seconds;
  std::map<std::string, std::vector<double>> counters;
  for (const Result& each : repetitions) {
    if (each.outcome != Outcome::kMeasured) continue;
    seconds.push_back(each.seconds);
    host_seconds.push_back(each.host_seconds);
    for (const auto& [name, value] : each.counters) counters[name].push_back(value);
  }
  Result result;
  if (statistic == "median") {
    // With --benchmark_report_aggregates_only, no other row can show a failed repetition.
    const auto failed = std::ranges::find(repetitions, Outcome::kFailed, &Result::outcome);
    result = failed == repetitions.end() ? repetitions.back() : *failed;
  }
  result.seconds = reduce(seconds, statistic);
  result.host_seconds = reduce(host_seconds, statistic);
  for (const auto& [name, values] : counters) result.counters[name] = reduce(values, statistic);
  return result;
}

Json as_json(const Row& row) {
  if (row.stock && row.is_complexity_fit()) return *row.stock;
  Json json{{keys::kName, row.name()},
            {keys::kFamilyIndex, row.family_index},
            {keys::kInstanceIndex, row.instance_index},
            {keys::kRunName, row.run_name},
            {keys::kRunType, row.statistic.empty() ? kIterationRow : kAggregateRow},
            {keys::kRepetitions, row.repetitions}};
  if (row.statistic.empty()) {
    json[keys::kRepetitionIndex] = row.repetition_index;
  } else {
    json[keys::kAggregateName] = row.statistic;
    json[keys::kAggregateUnit] = row.relative ? "percentage" : "time";
  }
  json[keys::kThreads] = row.threads;
  json[keys::kIterations] = row.iterations;
  json[keys::kRealTime] = row.in_its_unit(row.result.seconds);
  json[keys::kCpuTime] = row.in_its_unit(row.result.host_seconds);
  json[keys::kTimeUnit] = row.time_unit;
  for (const auto& [name, value] : row.result.counters) json.emplace(name, value);
  add_outcome(row, json);
  if (row.stock) {
    for (const auto& [key, value] : row.stock->items()) json.emplace(key, Json(value));
  }
  return json;
}

}  // namespace warpwatch
