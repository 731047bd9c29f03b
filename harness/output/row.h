#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/output/result.h"
#include "support/json.h"

namespace warpwatch {

// A line of the output: one repetition of a benchmark, or a statistic of them all.
struct Row {
  std::string run_name;
  int64_t family_index = 0;
  int64_t instance_index = 0;
  int64_t repetitions = 1;
  int64_t repetition_index = 0;
  int64_t threads = 1;
  int64_t iterations = 0;
  std::string time_unit;
  std::string statistic;  // Empty for a repetition.
  bool relative = false;  // The times are fractions, as those of "cv" are.
  Result result;
  // Of a benchmark that was registered with Google Benchmark itself: its row as the library writes
  // it, without the counters.
  std::optional<Json> stock;

  [[nodiscard]] std::string name() const {
    return statistic.empty() ? run_name : run_name + "_" + statistic;
  }
  // The benchmark's own or what stopped the sampling, and then the reasons to trust the time less.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] std::string error_message() const;
  [[nodiscard]] bool is_complexity_fit() const {
    return stock && (stock->contains("big_o") || stock->contains("rms"));
  }
  // Seconds as the row gives them.
  [[nodiscard]] double in_its_unit(double seconds) const;
};

// "mean", "median", "stddev" or "cv" of the times and counters of the measured repetitions. The
// median also has the details of the last repetition, or of the first that failed.
Result statistic_of(const std::vector<Result>& repetitions, const std::string& statistic);

// An element of "benchmarks".
Json as_json(const Row& row);

}  // namespace warpwatch
