#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "schema/kernel_launch.h"

namespace warpwatch {

enum class Outcome { kMeasured, kSkipped, kNoGpu, kFailed };

// One repetition of one benchmark.
struct Result {
  Outcome outcome = Outcome::kMeasured;
  std::string message;
  double seconds = 0;
  double host_seconds = 0;
  std::string clock;
  std::string load;  // Only on the device clock.
  std::string stop;
  std::vector<std::string> flags;  // Reasons to trust the time less.
  std::map<std::string, double> counters;
  std::vector<KernelLaunch> kernels, transfers;
  std::vector<std::pair<double, double>> visits;  // Over the counters' steady time and reference.
  std::string output_hash;
  bool lost_device = false;
};

// Of --profile, and of a first call.
Result result_of_one_call(double seconds);

// One line of text, for a worker to send.
std::string serialise(const Result& result);
Result deserialise(const std::string& line);

}  // namespace warpwatch
