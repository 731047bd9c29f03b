#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "warpwatch/gpu.h"
#include "warpwatch/sampling.h"
#include "warpwatch/suite.h"

namespace warpwatch {

struct Options {
  std::vector<std::string> command_line;
  std::string help;  // Set if that is all that was asked for.

  std::string filter;
  std::map<std::string, std::vector<AxisValue>> sweeps;
  std::string cases_file;
  bool quick = false;
  bool autotune = false;
  bool list = false;

  int device = 0;
  bool require_gpu = false;
  Flush flush = Flush::kRead;
  bool sustained = false;
  bool no_cupti = false;
  bool profile = false;
  bool doctor = false;
  bool worker = false;

  double precision = 0.005;
  std::optional<double> budget_seconds;
  double min_seconds = 0;
  size_t exact_samples = 0;
  double warm_up_seconds = 0;
  int repetitions = 1;

  std::string format = "console";
  std::string out;
  std::string out_format = "json";
  bool colour = false;
  bool all_counters = false;
  // The command line for benchmark::Initialize.
  std::vector<std::string> library_arguments;

  [[nodiscard]] SamplingRule sampling_rule(Clock clock) const;
};

// Throws InputError.
Options parse_options(const std::vector<std::string>& command_line);

}  // namespace warpwatch
