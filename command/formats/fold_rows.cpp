#include "command/formats/fold_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "command/formats/times_beside.h"
#include "schema/keys.h"
#include "schema/time_units.h"
#include "schema/trace.h"
#include "support/input_error.h"
#include "support/summary.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr std::array<std::string_view, 6> kAggregates{"mean", "median", "stddev",
                                                      "cv",   "BigO",   "RMS"};

// Splits "name_mean" into "name" and "mean"; the second is empty for any other name.
std::pair<std::string, std::string> split_suffix(const std::string& name) {
  const size_t mark = name.rfind('_');
  if (mark == std::string::npos || std::ranges::count(kAggregates, name.substr(mark + 1)) == 0)
    return {name, ""};
  return {name.substr(0, mark), name.substr(mark + 1)};
}

Status status_of(const FileRow& row) {
  if (row.flag(keys::kNoGpu)) return Status::kNoGpu;
  if (row.flag(keys::kSkipped)) return Status::kSkipped;
  return row.flag(keys::kErrorOccurred) ? Status::kFailed : Status::kMeasured;
}

bool is_bookkeeping(std::string_view key) {
  return key.ends_with("_index") || key == keys::kRepetitions || key == keys::kThreads ||
         key == keys::kIterations || key == keys::kRealTime || key == keys::kCpuTime;
}

// The harness's label starts with what stopped the sampling. Any other is the benchmark's own.
std::vector<std::string> labels_of(const FileRow& row) {
  std::vector<std::string> words = split(row.text(keys::kLabel), ',');
  if (words.empty() || (words[0] != "precision" && words[0] != "budget" && words[0] != "count"))
    return row.number(keys::kHeld) == 0.0 ? std::vector<std::string>{kUnheldLabel}
                                          : std::vector<std::string>();
  words.erase(words.begin());
  for (std::string& word : words) word = std::string(trim(word));
  return words;
}

Timing timing_of(const FileRow& row, const Measurement& measurement, double nanoseconds) {
  if (row.text(keys::kClock) != kDeviceClock) return Timing::kHost;
  const auto crosses = [](const KernelLaunch& each) { return each.name.starts_with("[copy to"); };
  // Older results list no copies. In them, only a copy over the link has bytes and no share of the
  // card's limit, and no link moves this many in a nanosecond.
  constexpr double kMostOverLink = 500;
  const bool seems_to_cross = measurement.bytes > 0 && !row.number(keys::kRooflineShare) &&
                              measurement.bytes < kMostOverLink * nanoseconds;
  const bool is_link = measurement.transfers.empty()
                           ? seems_to_cross
                           : std::ranges::any_of(measurement.transfers, crosses);
  return is_link ? Timing::kLink : Timing::kDevice;
}

// What only the harness, the tracer and nvbench write.
void add_details(const FileRow& row, const Metric& metric, Measurement& measurement) {
  const double nanoseconds = row.number(keys::kRealTime).value_or(0) *
                             nanoseconds_in(row.text(keys::kTimeUnit)).value_or(1);
  measurement.bytes = row.number(keys::kBytesPerSecond).value_or(0) * nanoseconds * 1e-9;
  if (metric.is_time() || metric.key.ends_with("per_second")) {
    // The harness samples within a row, and gives the half-width of a 95% interval.
    measurement.noise = row.number(keys::kPrecision).value_or(0) / 2;
    measurement.clock = row.text(keys::kClock) + (row.number(keys::kHeld) == 0.0 ? kUnheld : "");
    measurement.timing = timing_of(row, measurement, nanoseconds);
  }
  measurement.sm_clock_mhz = row.number(keys::kSmClockMhz).value_or(NAN);
  measurement.kernels_by_shape = row.flag(keys::kByShape);
  measurement.launched_by = row.text(keys::kOperator);
  measurement.calls = row.number(keys::kCalls).value_or(0);
  if (const std::string hash = row.text(keys::kOutputHash); !hash.empty()) {
    measurement.relative_error = row.number(keys::kRelativeError).value_or(NAN);
    const bool agrees = measurement.output_hash.empty() || measurement.output_hash == hash;
    measurement.output_hash = agrees ? hash : kVaries;
  }
  std::vector<std::string> labels = labels_of(row);
  if (row.number(keys::kThrottledSamples) > 0) labels.emplace_back(kThrottledLabel);
  for (const std::string& label : labels) {
    if (!measurement.has_label(label.c_str())) measurement.labels.push_back(label);
  }
  measurement.mean = row.number(keys::kMeanPrefix + metric.key).value_or(NAN);
  if (row.number(keys::kDeviceIndex)) measurement.device = row.index(keys::kDeviceIndex);
}

// From a row that has the benchmark's value. The last such row has the say.
void describe(const FileRow& row, const ReadOptions& options, Measurement& measurement) {
  if (std::pair listed{row.launches(keys::kKernels), row.launches(keys::kTransfers)};
      !listed.first.empty() || !listed.second.empty())
    std::tie(measurement.kernels, measurement.transfers) = std::move(listed);
  const bool has_clock = !row.text(keys::kClock).empty();
  if (has_clock) add_details(row, options.metric, measurement);
  measurement.lone_cpu_time = !has_clock && row.number(keys::kCpuTime) &&
                              measurement.name.find(kManualTime) == std::string::npos;
  if (!options.keep_counters) return;
  measurement.counters.clear();
  for (const auto& [key, field] : row.fields) {
    const double value = number_in(field).value_or(NAN);
    if (std::isfinite(value) && !is_bookkeeping(key) && !is_text_field(key))
      measurement.counters.emplace_back(key, value);
  }
}

double value_in(const FileRow& row, const Metric& metric) {
  const std::string unit = row.text(keys::kTimeUnit);
  const auto scale = metric.is_time() && !unit.empty() ? nanoseconds_in(unit) : 1;
  if (scale) return row.number(metric.key).value_or(NAN) * *scale;
  throw InputError(
      fmt::format("{} has the time unit '{}'; valid: ns, us, ms, s", row.text(keys::kName), unit));
}

// The rows of one benchmark.
struct Group {
  std::string name;
  bool is_namesake = false;
  std::vector<std::pair<FileRow, std::string>> rows;  // Each with its aggregate, if it is one.
  int repetitions = 0;

  // A merged file can have one name and the same indices from several programs. The second of them
  // shows in a repetition or a mean that comes again.
  [[nodiscard]] bool is_complete_before(const FileRow& row, const std::string& aggregate) const {
    if (!aggregate.empty())
      return aggregate == "mean" && !row.text(keys::kRunType).empty() &&
             std::ranges::any_of(rows, [](auto& each) { return each.second == "mean"; });
    const int expected = row.index(keys::kRepetitions);
    return expected > 0 && repetitions >= expected && row.number(keys::kRepetitionIndex) == 0.0;
  }
};

Measurement fold(const Group& group, const ReadOptions& options) {
  const Metric& metric = options.metric;
  Measurement measurement{.name = group.name,
                          .parts = parse_name(group.name),
                          .status = Status::kSkipped,
                          .is_namesake = group.is_namesake};
  std::map<std::string, std::vector<double>> values;  // By aggregate.
  std::vector<const FileRow*> timed;
  for (const auto& [row, aggregate] : group.rows) {
    Status status = status_of(row);
    std::string message = row.text(keys::kSkipMessage);
    if (message.empty()) message = row.text(keys::kErrorMessage);
    if (status == Status::kMeasured && aggregate != "stddev" && metric.is_time() &&
        !std::isfinite(row.number(metric.key).value_or(0))) {
      status = Status::kFailed;
      message = fmt::format("its {} is not a finite number", metric.key);
    }
    if (status > measurement.status || &row == &group.rows[0].first)
      std::tie(measurement.status, measurement.message) = std::tuple(status, message);
    // The harness marks the median of the other repetitions with the failure of one.
    const bool others_have_a_time = aggregate == "median" && row.number(keys::kRealTime) > 0;
    if (status != Status::kMeasured && !others_have_a_time) continue;
    if (const double value = value_in(row, metric); std::isfinite(value))
      values[aggregate].push_back(value);
    if (metric.key == keys::kRealTime && aggregate == (group.repetitions > 0 ? "" : "median"))
      timed.push_back(&row);
    if (aggregate != "stddev") describe(row, options, measurement);
  }
  const std::vector<double>& repetitions = values[""];
  for (const char* best_first : {"", "median", "mean"}) {
    if (std::isnan(measurement.value)) measurement.value = median(values[best_first]);
  }
  const double deviation =
      repetitions.size() > 1 ? robust_deviation(repetitions) : median(values["stddev"]);
  add_times_beside(timed, measurement);
  measurement.repetitions = std::max<size_t>(repetitions.size(), 1);
  measurement.lone_cpu_time &= std::isnan(deviation);
  const double noise = std::abs(deviation / measurement.value);
  if (std::isfinite(noise)) measurement.noise = std::max(measurement.noise, noise);
  return measurement;
}

// Its benchmark, and its aggregate if it is one. Old versions mark that only by a suffix. A
// benchmark may be called "x_mean" too, so it counts only beside the rows that would come with it.
std::pair<std::string, std::string> identify(const FileRow& row,
                                             const std::unordered_set<std::string>& untyped) {
  const std::string name = row.text(keys::kName);
  auto [stem, suffix] = split_suffix(name);
  if (row.number("real_coefficient") || (row.number("rms") && !row.number(keys::kRealTime)))
    return {stem, "BigO"};
  if (row.text(keys::kRunType) == kAggregateRow) {
    const std::string of = row.text(keys::kRunName);
    const std::string aggregate = row.text(keys::kAggregateName);
    return {of.empty() ? stem : of, aggregate.empty() ? suffix : aggregate};
  }
  const bool is_old_aggregate =
      !suffix.empty() && untyped.contains(name) &&
      (suffix == "BigO" || suffix == "RMS" ||
       (untyped.contains(stem + "_mean") && untyped.contains(stem + "_stddev")));
  return {is_old_aggregate ? stem : name, is_old_aggregate ? suffix : ""};
}

}  // namespace

std::vector<Measurement> fold_rows(const std::vector<FileRow>& rows, const ReadOptions& options) {
  std::unordered_set<std::string> untyped;
  for (const FileRow& row : rows) {
    if (row.text(keys::kRunType).empty()) untyped.insert(row.text(keys::kName));
  }
  std::vector<Group> groups;
  std::unordered_map<std::string, int> of_name;
  std::unordered_map<std::string, size_t> latest;  // By name and indices.
  for (const FileRow& row : rows) {
    const auto [name, aggregate] = identify(row, untyped);
    if (!aggregate.empty() && aggregate != "median" && aggregate != "mean" && aggregate != "stddev")
      continue;
    const auto [place, is_new] = latest.try_emplace(fmt::format(
        "{} {} {}", row.index(keys::kFamilyIndex), row.index(keys::kInstanceIndex), name));
    if (is_new || groups[place->second].is_complete_before(row, aggregate)) {
      place->second = groups.size();
      const int number = ++of_name[name];
      groups.push_back({number == 1 ? name : fmt::format("{} #{}", name, number), number > 1});
    }
    groups[place->second].rows.emplace_back(row, aggregate);
    if (aggregate.empty()) ++groups[place->second].repetitions;
  }
  std::vector<Measurement> measurements(groups.size());
  std::ranges::transform(groups, measurements.begin(),
                         [&](const Group& group) { return fold(group, options); });
  return measurements;
}

}  // namespace warpwatch
