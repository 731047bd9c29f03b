#pragma once

#include <cmath>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "command/model/context.h"
#include "schema/kernel_launch.h"
#include "schema/names.h"
#include "schema/wall.h"

namespace warpwatch {

// In rising order of what matters: one failed repetition fails a benchmark.
enum class Status { kSkipped, kMeasured, kNoGpu, kFailed };

// What kind of time a value is. kLink is on the device clock, with a copy between host and card.
enum class Timing { kUnknown, kDevice, kLink, kHost };

enum class Role { kBenchmark, kTraceTotal, kTracePart, kWall, kStartUp };

// What a total of wall time is the time of.
enum class Basis : uint8_t { kStep, kAllSteps, kWhole };

// Appended to the clock of a measurement whose stream could not be held.
constexpr const char* kUnheld = ", unheld";

constexpr const char* kVaries = "varies";

// The fresh processes in which the harness timed one call on the host.
struct Visits {
  std::vector<double> times, loops;  // Over the row's steady_ns and reference_ns.
};

// One benchmark in one process.
struct Measurement {
  std::string name;  // The second of that name in a process ends in " #2", and so on.
  ParsedName parts;
  Status status = Status::kMeasured;
  std::string message;
  // The metric's median over the repetitions that did not fail, in nanoseconds for a time. NaN if
  // it has none.
  double value = NAN;
  double mean = NAN;  // Only from nvbench.
  double noise = 0;   // Relative standard deviation within the process; zero if unknown.
  size_t repetitions = 1;
  std::string clock;       // Only from the harness. Times on different clocks are not comparable.
  int round = -1;          // Of the gate that ran it.
  bool in_subset = false;  // That round ran only some of the benchmarks.
  bool is_namesake = false;
  int device = -1;  // Of an nvbench state whose name lacks it.
  Timing timing = Timing::kUnknown;
  Role role = Role::kBenchmark;
  bool lone_cpu_time = false;  // One run on the CPU, which says nothing of its own noise.
  // Only from the harness.
  double kernel_ns = NAN;  // Only beside real_time. For a call without kernels, its copies' time.
  double steady_ns = NAN, mean_ns = NAN, reference_ns = NAN;  // Beside a host's real_time.
  Visits visits;
  double sm_clock_mhz = NAN;
  double bytes = 0;         // That a call moves, if it says.
  double calls = 0;         // That a trace's row sums, or that a replayed one stands for.
  std::string launched_by;  // Of a profile's row, its operator.
  double relative_error = NAN;
  std::string output_hash;          // kVaries if its repetitions differ.
  std::vector<std::string> labels;  // Reasons to trust the time less.
  std::vector<KernelLaunch> kernels, transfers;
  bool kernels_by_shape = false;  // An older trace lists all of a kernel's launches as its first.
  std::vector<std::pair<std::string, double>> counters;
  // Of a total of wall time. Its account of a step is on the same basis as its value.
  std::shared_ptr<const Wall> wall;
  Basis basis = Basis::kStep;
  bool is_other_amount = false;  // The other side may have done the same more or less often.

  // The kernels, then the transfers.
  [[nodiscard]] std::vector<KernelLaunch> launches() const;
  [[nodiscard]] int launch_count() const;
  [[nodiscard]] bool has_label(const char* label) const {
    return std::ranges::count(labels, label) > 0;
  }
  [[nodiscard]] bool is_wall_time() const { return role == Role::kWall || role == Role::kStartUp; }
  // Its time follows the host, whose speed jumps between levels.
  [[nodiscard]] bool is_jumpy() const { return timing == Timing::kHost || timing == Timing::kLink; }
  // So short a call on the device clock is much gaps and waits, which vary.
  [[nodiscard]] bool is_short() const {
    return (timing == Timing::kDevice && value < 10e3) || (timing == Timing::kLink && value < 20e3);
  }
  // NaN if it lacks the counter.
  [[nodiscard]] double counter(std::string_view key) const;
  // As its program knows it.
  [[nodiscard]] std::string listed_name() const {
    return is_namesake ? name.substr(0, name.rfind(" #")) : name;
  }
};

struct Process {
  Context context;
  std::vector<Measurement> measurements;
  bool finished = true;
  bool lost_records = false;  // Of a trace.

  [[nodiscard]] std::string setting(const std::string& key) const {
    return setting_in(context, key);
  }
  [[nodiscard]] bool is_whole() const { return finished && !lost_records; }
  // Its failure outside all benchmarks, or null.
  [[nodiscard]] const Measurement* crash() const;
  // Copies the gate's round from the context to the measurements.
  void mark_round();
};

// The processes of one build or driver.
struct Run {
  std::string label;
  std::vector<Process> processes;
  std::vector<std::string> warnings;  // From reading it.
  std::vector<std::string> damaged;   // Files of its folder whose results are lost.

  // The values that its processes have for a key of the context.
  [[nodiscard]] std::set<std::string> settings(const std::string& key) const;
};

// Throws InputError if some of them were measured in bursts and some under sustained load.
void require_one_load(const std::vector<const Run*>& runs);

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
