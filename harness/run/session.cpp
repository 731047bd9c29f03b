#include "harness/run/session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/clocks/visits.h"
#include "harness/device/activity.h"
#include "support/input_error.h"
#include "support/symbols.h"

namespace warpwatch {
namespace {

constexpr const char* kLoopIndex = "warpwatch_loop_index";
constexpr const char* kLoopHostSeconds = "warpwatch_loop_host_seconds";

// Zero if there is no context.
unsigned long long current_context_id() {
  unsigned long long id = 0;
  call_driver("cuCtxGetId", static_cast<void*>(nullptr), &id);
  return id;
}

void require_device(int index) {
  const int count = count_gpus();
  if (index < count) return;
  std::vector<std::string> valid;
  valid.reserve(count);
  for (int i = 0; i < count; ++i) valid.push_back(fmt::format("{} ({})", i, describe_card(i).name));
  throw InputError(
      fmt::format("--device={}: there is no such GPU; valid: {}", index, fmt::join(valid, ", ")));
}

}  // namespace

int current_device() {
  int index = 0;
  return cudaGetDevice(&index) == cudaSuccess ? index : 0;
}

Gpu* Session::try_gpu() {
  if (!gpu_ && no_gpu_reason_.empty()) {
    try {
      require_device(options_.device);
      gpu_ = std::make_unique<Gpu>(options_.device);
      context_id_ = current_context_id();
      if (options_.no_cupti) gpu_->shared<ActivityLog>().refuse("--no_cupti was given");
    } catch (const Skip& reason) {
      no_gpu_reason_ = reason.what();
    } catch (const CallFailed& error) {
      no_gpu_reason_ = fmt::format("GPU {} cannot be opened: {}", options_.device, error.what());
    }
  }
  return gpu_.get();
}

Gpu& Session::gpu() {
  if (try_gpu() == nullptr) throw NoGpu(no_gpu_reason_);
  return *gpu_;
}

bool Session::check_device_lost() {
  if (gpu_ && !device_lost_) {
    static_cast<void>(cudaDeviceSynchronize());
    static_cast<void>(cudaGetLastError());
    // Only a fault that has ruined the context survives being read.
    device_lost_ = cudaDeviceSynchronize() != cudaSuccess;
  }
  return device_lost_;
}

void Session::forget_card_if_reset() {
  if (gpu_ && !device_lost_ && current_device() == options_.device &&
      current_context_id() != context_id_) {
    [[maybe_unused]] const Gpu* abandoned = gpu_.release();
  }
}

void Session::store_early(const Case& benchmark_case, std::deque<Result> results) {
  early_[benchmark_case.name()] = std::move(results);
}

void Session::store_first_visits(const Case& benchmark_case, std::deque<Result> visits) {
  const bool again = std::ranges::any_of(
      visits, [&](const Result& each) { return needs_second_visit(each, options_); });
  (again ? first_visits_ : early_)[benchmark_case.name()] = std::move(visits);
}

std::optional<Result> Session::result_from_elsewhere(const Case& benchmark_case) {
  if (auto& waiting = early_[benchmark_case.name()]; !waiting.empty()) {
    Result result = std::move(waiting.front());
    waiting.pop_front();
    return result;
  }
  if (device_lost_ && benchmark_case.variant->needs_gpu) {
    if (gpu_) {
      // In exclusive-process mode the ruined context would keep the worker out.
      gpu_.reset();
      static_cast<void>(cudaDeviceReset());
    }
    return worker_.measure(options_.command_line, benchmark_case);
  }
  return std::nullopt;
}

void Session::record(const Case& benchmark_case, Result result) {
  if (auto& waiting = first_visits_[benchmark_case.name()]; !waiting.empty()) {
    result = join_visits(waiting.front(), std::move(result));
    waiting.pop_front();
  }
  results_[benchmark_case.name()].push_back(std::move(result));
}

const std::vector<Result>& Session::results(const std::string& name) const {
  static const std::vector<Result> none;
  const auto found = results_.find(name);
  return found == results_.end() ? none : found->second;
}

void Session::attach_to(benchmark::UserCounters& counters, const Result& result) {
  counters.insert(result.counters.begin(), result.counters.end());
  counters[kLoopIndex] = static_cast<double>(of_loops_.size());
  counters[kLoopHostSeconds] = result.host_seconds;
  of_loops_.push_back(result);
}

bool Session::restore(Result& row, bool is_statistic) const {
  const auto index = row.counters.extract(kLoopIndex);
  if (!index) return false;
  // The library reports a benchmark straight after its last repetition.
  Result whole =
      is_statistic ? of_loops_.back() : of_loops_.at(static_cast<size_t>(index.mapped()));
  whole.seconds = row.seconds;
  whole.host_seconds = row.counters[kLoopHostSeconds];
  row.counters.erase(kLoopHostSeconds);
  whole.counters = std::move(row.counters);
  row = std::move(whole);
  return true;
}

}  // namespace warpwatch
