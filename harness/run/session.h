#pragma once

#include <benchmark/benchmark.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/output/result.h"
#include "harness/processes/worker.h"
#include "harness/selection/options.h"
#include "warpwatch/gpu.h"

namespace warpwatch {

// What the benchmarks of one run share: the options, the card and the results so far.
class Session {
 public:
  explicit Session(Options options) : options_(std::move(options)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { forget_card_if_reset(); }

  [[nodiscard]] const Options& options() const { return options_; }

  // Opens the card on first use. Throws NoGpu, or InputError for a bad --device.
  Gpu& gpu();
  // Null if there is none; no_gpu_reason() then says why.
  Gpu* try_gpu();
  [[nodiscard]] const std::string& no_gpu_reason() const { return no_gpu_reason_; }
  // Whether a fault has left the context unusable, which lasts until the process ends.
  bool check_device_lost();
  // After a benchmark's cudaDeviceReset() nothing of it may be used, or even freed.
  void forget_card_if_reset();

  // Both by repetition.
  void store_early(const Case& benchmark_case, std::deque<Result> results);
  // These are the results, or are joined with those that are recorded.
  void store_first_visits(const Case& benchmark_case, std::deque<Result> visits);
  [[nodiscard]] bool has_early(const Case& benchmark_case) const {
    return early_.contains(benchmark_case.name());
  }
  // A result that was measured before the card was opened, or by a worker after it was lost.
  std::optional<Result> result_from_elsewhere(const Case& benchmark_case);

  void record(const Case& benchmark_case, Result result);
  // By repetition.
  [[nodiscard]] const std::vector<Result>& results(const std::string& name) const;

  // A timed loop does not know its benchmark's name, so its result reaches the reporter in the
  // counters. The library then also computes their statistics.
  void attach_to(benchmark::UserCounters& counters, const Result& result);
  // Puts such a result into `row`, which has the library's counters. False if there is none.
  bool restore(Result& row, bool is_statistic) const;

 private:
  Options options_;
  std::unique_ptr<Gpu> gpu_;
  unsigned long long context_id_ = 0;
  std::string no_gpu_reason_;
  bool device_lost_ = false;
  Worker worker_;
  std::map<std::string, std::deque<Result>> early_, first_visits_;
  std::map<std::string, std::vector<Result>> results_;
  std::vector<Result> of_loops_;
};

// The runtime's, or 0 if it has none.
int current_device();

}  // namespace warpwatch
