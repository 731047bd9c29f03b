#pragma once

#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "schema/kernel_launch.h"
#include "schema/keys.h"
#include "schema/names.h"

namespace warpwatch {

// In rising order of what matters: one failed repetition fails a benchmark.
enum class Status { kSkipped, kMeasured, kNoGpu, kFailed };

// Appended to the clock of a measurement whose stream could not be held.
constexpr const char* kUnheld = ", unheld";

constexpr const char* kVaries = "varies";

// One benchmark in one process.
struct Measurement {
  std::string name;  // The second of that name in a process ends in " #2", and so on.
  ParsedName parts;
  Status status = Status::kMeasured;
  std::string message;
  // The metric's median over the repetitions that did not fail, in nanoseconds for a time. NaN if
  // it has none.
  double value = NAN;
  double noise = 0;  // Relative standard deviation within the process; zero if unknown.
  size_t repetitions = 1;
  std::string clock;       // Only from the harness. Times on different clocks are not comparable.
  int round = -1;          // Of the gate that ran it.
  bool in_subset = false;  // That round ran only some of the benchmarks.
  bool is_namesake = false;
  bool on_host_clock = false;
  bool lone_cpu_time = false;  // One run on the CPU, which says nothing of its own noise.
  bool crosses_link = false;   // A copy between host and card, on the device clock.
  bool throttled = false;
  // Only from the harness.
  double kernel_ns = NAN;  // Only beside real_time. For a call without kernels, its copies' time.
  double sm_clock_mhz = NAN;
  double bytes = 0;  // That a call moves, if it says.
  double calls = 0;  // That a trace's row sums, or that a replayed one stands for.
  double relative_error = NAN;
  std::string output_hash;          // kVaries if its repetitions differ.
  std::vector<std::string> labels;  // Reasons to trust the time less.
  std::vector<KernelLaunch> kernels, transfers;
  std::vector<std::pair<std::string, double>> counters;

  // The kernels, then the transfers.
  [[nodiscard]] std::vector<KernelLaunch> launches() const;
  // NaN if it lacks the counter.
  [[nodiscard]] double counter(std::string_view key) const;
  // As its program knows it.
  [[nodiscard]] std::string listed_name() const {
    return is_namesake ? name.substr(0, name.rfind(" #")) : name;
  }
};

struct Process {
  std::map<std::string, std::string> context;
  std::vector<Measurement> measurements;
  bool finished = true;

  // Empty if the context lacks the key.
  [[nodiscard]] std::string setting(const std::string& key) const;
  // Copies the gate's round from the context to the measurements.
  void mark_round();
};

// The processes of one build or driver.
struct Run {
  std::string label;
  std::vector<Process> processes;
  std::vector<std::string> warnings;  // From reading it.

  // The values that its processes have for a key of the context.
  [[nodiscard]] std::set<std::string> settings(const std::string& key) const;
};

struct Metric {
  std::string key = keys::kRealTime;  // Or cpu_time, or a counter's name.
  bool higher_is_better = false;
  bool direction_is_guess = false;

  [[nodiscard]] bool is_time() const { return key == keys::kRealTime || key == keys::kCpuTime; }
  // Above zero if a change by this much is for the worse.
  [[nodiscard]] double worsening(double change) const {
    return higher_is_better ? -change : change;
  }
};

}  // namespace warpwatch
