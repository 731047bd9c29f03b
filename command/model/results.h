#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "command/analysis/statistics.h"
#include "schema/kernel_launch.h"
#include "schema/keys.h"
#include "schema/names.h"

namespace warpwatch {

// In rising order of what matters: one failed repetition fails a benchmark.
enum class Status { kSkipped, kMeasured, kNoGpu, kFailed };

// One benchmark in one process.
struct Measurement {
  std::string name;
  ParsedName parts;
  Status status = Status::kMeasured;
  std::string message;
  // The metric's median over the repetitions, in nanoseconds for a time. NaN if it has none.
  double value = 0;
  double noise = 0;  // Relative standard deviation within the process; zero if unknown.
  size_t repetitions = 1;
  bool on_host_clock = false;
  bool throttled = false;
  std::vector<KernelLaunch> kernels;
  std::vector<std::pair<std::string, double>> counters;
};

struct Process {
  std::map<std::string, std::string> context;
  std::vector<Measurement> measurements;
  bool finished = true;
};

// The processes of one build or driver.
struct Run {
  std::string label;
  std::vector<Process> processes;
};

struct Metric {
  std::string key = keys::kRealTime;  // Or cpu_time, or a counter's name.
  bool higher_is_better = false;

  [[nodiscard]] bool is_time() const { return key == keys::kRealTime || key == keys::kCpuTime; }
};

// One benchmark over the processes of a run. It points into the run.
struct Series {
  const Measurement* representative = nullptr;  // The first of the status that matters most.
  std::vector<const Measurement*> measurements;

  [[nodiscard]] bool is(Status status) const {
    return representative != nullptr && representative->status == status;
  }
  // Of the processes in which it has a finite value.
  [[nodiscard]] std::vector<double> values() const;
  [[nodiscard]] NoiseHints noise_hints() const;
};

// A benchmark's series in each of several runs.
struct Aligned {
  std::string_view name;
  std::vector<Series> runs;
};

// In order of first appearance.
std::vector<Aligned> align(const std::vector<const Run*>& runs);

}  // namespace warpwatch
