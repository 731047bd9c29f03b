#include "command/formats/process_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "command/statistics/summary.h"
#include "schema/keys.h"
#include "schema/time_units.h"
#include "schema/trace.h"
#include "support/input_error.h"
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
  if (row.no_gpu) return Status::kNoGpu;
  if (row.skipped) return Status::kSkipped;
  return row.error ? Status::kFailed : Status::kMeasured;
}

bool is_bookkeeping(std::string_view key) {
  return key.ends_with("_index") || key == keys::kRepetitions || key == keys::kThreads ||
         key == keys::kIterations || key == keys::kRealTime || key == keys::kCpuTime;
}

// The harness's label starts with what stopped the sampling. Any other is the benchmark's own.
std::vector<std::string> labels_of(const FileRow& row) {
  std::vector<std::string> words = split(row.label, ',');
  if (words.empty() || (words[0] != "precision" && words[0] != "budget" && words[0] != "count"))
    return row.number(keys::kHeld) == 0.0 ? std::vector<std::string>{kUnheldLabel}
                                          : std::vector<std::string>();
  words.erase(words.begin());
  for (std::string& word : words) word = std::string(trim(word));
  return words;
}

Timing timing_of(const FileRow& row, const Measurement& measurement, double nanoseconds) {
  if (row.clock != kDeviceClock) return Timing::kHost;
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

}  // namespace

int index_in(const FileRow& row, std::string_view key) {
  const double index = row.number(key).value_or(0);
  return std::abs(index) < 1e9 ? static_cast<int>(index) : 0;
}

ProcessBuilder::Group* ProcessBuilder::find(const std::string& name) {
  const auto found = index_.find(name);
  return found == index_.end() ? nullptr : found->second;
}

// A merged file can have one name and the same indices from several programs. The second of them
// shows in a repetition or a mean that comes again.
bool ProcessBuilder::Group::is_complete_before(const FileRow& row,
                                               const std::string& aggregate) const {
  if (!aggregate.empty()) return aggregate == "mean" && !std::isnan(mean);
  const int expected = index_in(row, keys::kRepetitions);
  return expected > 0 && rows >= expected && row.number(keys::kRepetitionIndex) == 0.0;
}

ProcessBuilder::Group& ProcessBuilder::group_for(const std::string& name, const FileRow& row,
                                                 const std::string& aggregate) {
  const Instance instance{index_in(row, keys::kFamilyIndex), index_in(row, keys::kInstanceIndex)};
  Group* first = find(name);
  if (first != nullptr) {
    Group* known = first->instance == instance ? first : nullptr;
    if (const auto later = namesakes_.find({first, instance}); later != namesakes_.end())
      known = later->second;
    if (known != nullptr && !known->is_complete_before(row, aggregate)) return *known;
  }
  Group& group = groups_.emplace_back();
  group.instance = instance;
  group.measurement.name =
      first == nullptr ? name : fmt::format("{} #{}", name, ++first->of_this_name);
  group.measurement.is_namesake = first != nullptr;
  group.measurement.status = status_of(row);
  group.measurement.message = row.message;
  if (first == nullptr) {
    index_.emplace(group.measurement.name, &group);
  } else {
    namesakes_[{first, instance}] = &group;
  }
  return group;
}

double ProcessBuilder::metric_of(const FileRow& row) const {
  const double value = row.number(options_.metric.key).value_or(NAN);
  if (!options_.metric.is_time()) return value;
  const auto unit = nanoseconds_in(row.time_unit.empty() ? "ns" : row.time_unit);
  if (!unit) {
    throw InputError(fmt::format("{}: {} has the time unit '{}'; valid: ns, us, ms, s", source_,
                                 row.name, row.time_unit));
  }
  return value * *unit;
}

void ProcessBuilder::add_details(FileRow& row, Measurement& measurement) const {
  if (!row.kernels.empty()) {
    measurement.kernels = std::move(row.kernels);
    measurement.transfers.clear();
    std::ranges::copy_if(measurement.kernels, std::back_inserter(measurement.transfers),
                         &KernelLaunch::is_transfer);
    std::erase_if(measurement.kernels, std::mem_fn(&KernelLaunch::is_transfer));
  }
  if (!row.clock.empty()) {
    // The harness samples within a row, and gives the half-width of a 95% interval.
    const bool timed = options_.metric.is_time() || options_.metric.key.ends_with("per_second");
    if (timed) measurement.noise = row.number(keys::kPrecision).value_or(0) / 2;
    if (timed) measurement.clock = row.clock + (row.number(keys::kHeld) == 0.0 ? kUnheld : "");
    const double nanoseconds =
        row.number(keys::kRealTime).value_or(0) * nanoseconds_in(row.time_unit).value_or(1);
    measurement.bytes = row.number(keys::kBytesPerSecond).value_or(0) * nanoseconds * 1e-9;
    if (timed) measurement.timing = timing_of(row, measurement, nanoseconds);
    measurement.sm_clock_mhz = row.number(keys::kSmClockMhz).value_or(NAN);
    measurement.calls = row.number(keys::kCalls).value_or(0);
    if (!row.output_hash.empty()) {
      measurement.relative_error = row.number(keys::kRelativeError).value_or(NAN);
      const bool agrees =
          measurement.output_hash.empty() || measurement.output_hash == row.output_hash;
      measurement.output_hash = agrees ? row.output_hash : kVaries;
    }
    std::vector<std::string> labels = labels_of(row);
    if (row.number(keys::kThrottledSamples) > 0) labels.emplace_back(kThrottledLabel);
    for (const std::string& label : labels) {
      if (!measurement.has_label(label.c_str())) measurement.labels.push_back(label);
    }
    measurement.mean = row.number(keys::kMeanPrefix + options_.metric.key).value_or(NAN);
    if (row.number(keys::kDeviceIndex)) measurement.device = index_in(row, keys::kDeviceIndex);
  }
  measurement.lone_cpu_time = row.clock.empty() && row.number(keys::kCpuTime) &&
                              row.name.find(kManualTime) == std::string::npos;
  if (!options_.keep_counters) return;
  measurement.counters.clear();
  std::ranges::copy_if(row.numbers, std::back_inserter(measurement.counters),
                       [](const auto& number) {
                         return !is_bookkeeping(number.first) && std::isfinite(number.second);
                       });
}

void ProcessBuilder::add(FileRow& row) {
  if (row.number("real_coefficient") || (row.number("rms") && !row.number(keys::kRealTime)))
    return;  // A complexity fit.
  std::string name = row.name;
  std::string aggregate;
  if (row.run_type == kAggregateRow) {
    std::tie(name, aggregate) = split_suffix(row.name);
    if (!row.aggregate_name.empty()) aggregate = row.aggregate_name;
    if (!row.run_name.empty()) name = row.run_name;
  }
  const bool is_value = aggregate.empty() || aggregate == "median" || aggregate == "mean";
  if (!is_value && aggregate != "stddev") return;

  Group& group = group_for(name, row, aggregate);
  if (aggregate.empty()) ++group.rows;
  group.untyped = row.run_type.empty();
  if (is_value && status_of(row) == Status::kMeasured && options_.metric.is_time() &&
      !std::isfinite(row.number(options_.metric.key).value_or(0))) {
    row.error = true;
    row.message = fmt::format("its {} is not a finite number", options_.metric.key);
  }
  const Status status = status_of(row);
  if (status > group.measurement.status) {
    group.measurement.status = status;
    group.measurement.message = row.message;
  }
  // The harness marks the median of the other repetitions with the failure of one.
  const bool others_have_a_time = aggregate == "median" && row.number(keys::kRealTime) > 0;
  if (status != Status::kMeasured && !others_have_a_time) return;
  const double value = metric_of(row);
  if (aggregate.empty() && std::isfinite(value)) group.repetitions.push_back(value);
  if (aggregate == "median") group.median = value;
  if (aggregate == "mean") group.mean = value;
  if (aggregate == "stddev") group.stddev = value;
  double kernel_ns = row.number(keys::kKernelNs).value_or(0);
  if (kernel_ns == 0) kernel_ns = row.number(keys::kCopyNs).value_or(0);
  if (kernel_ns > 0 && options_.metric.key == keys::kRealTime &&
      (aggregate.empty() || (aggregate == "median" && group.rows == 0))) {
    group.kernel_times.push_back(kernel_ns);
  }
  if (is_value) add_details(row, group.measurement);
}

// Old versions mark an aggregate only by its suffix. A benchmark may be called "x_mean" too, so
// the suffix counts only beside the rows that would come with it.
void ProcessBuilder::fold_suffixed_aggregates() {
  for (Group& group : groups_) {
    if (!group.untyped) continue;
    const auto [stem, suffix] = split_suffix(group.measurement.name);
    if (suffix.empty()) continue;
    Group* mean = find(stem + "_mean");
    const Group* stddev = find(stem + "_stddev");
    const bool statistics = mean != nullptr && stddev != nullptr;
    group.dropped = statistics || suffix == "BigO" || suffix == "RMS";
    if (!statistics || &group != mean || find(stem) != nullptr) continue;
    const auto first = [](const Group* of) {
      return of == nullptr || of->repetitions.empty() ? NAN : of->repetitions[0];
    };
    group.median = first(find(stem + "_median"));
    group.mean = first(mean);
    group.stddev = first(stddev);
    group.repetitions.clear();
    group.dropped = false;
    group.stands_for_stem = true;
  }
}

std::vector<Measurement> ProcessBuilder::finish() {
  fold_suffixed_aggregates();
  index_.clear();
  namesakes_.clear();
  std::vector<Measurement> measurements;
  measurements.reserve(groups_.size());
  for (Group& group : groups_) {
    if (group.dropped) continue;
    Measurement& measurement = measurements.emplace_back(std::move(group.measurement));
    if (group.stands_for_stem) measurement.name = split_suffix(measurement.name).first;
    measurement.kernel_ns = median(group.kernel_times);
    measurement.parts = parse_name(measurement.name);
    measurement.value = std::isfinite(group.median) ? group.median : group.mean;
    if (!group.repetitions.empty()) measurement.value = median(group.repetitions);
    const double deviation =
        group.repetitions.size() > 1 ? robust_deviation(group.repetitions) : group.stddev;
    measurement.repetitions = std::max<size_t>(group.repetitions.size(), 1);
    measurement.lone_cpu_time &= std::isnan(deviation);
    const double noise = std::abs(deviation / measurement.value);
    if (std::isfinite(noise)) measurement.noise = std::max(measurement.noise, noise);
  }
  groups_.clear();
  return measurements;
}

}  // namespace warpwatch
