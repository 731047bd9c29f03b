#pragma once

#include <array>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace warpwatch {

using Json = nlohmann::ordered_json;

struct KernelLaunch {
  std::string name;
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  int registers = 0;
  double occupancy = 0;  // Theoretical, from 0 to 1.
  int launches = 1;
};

enum class Outcome { kMeasured, kSkipped, kNoGpu, kFailed };

// One repetition of one benchmark.
struct Result {
  Outcome outcome = Outcome::kMeasured;
  std::string message;
  double seconds = 0;
  double host_seconds = 0;
  std::string clock;
  std::string stop;
  std::vector<std::string> flags;  // Reasons to trust the time less.
  std::map<std::string, double> counters;
  std::vector<KernelLaunch> kernels;
  bool lost_device = false;
};

Json kernels_json(const std::vector<KernelLaunch>& kernels);

// One line of text, for a worker to send.
std::string serialise(const Result& result);
Result deserialise(const std::string& line);

}  // namespace warpwatch
