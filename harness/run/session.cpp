#include "harness/run/session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/device/activity.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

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

Gpu* Session::try_gpu() {
  if (!gpu_ && no_gpu_reason_.empty()) {
    try {
      require_device(options_.device);
      gpu_ = std::make_unique<Gpu>(options_.device);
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

void Session::store_early(const Case& benchmark_case, Result result) {
  early_[benchmark_case.name()].push_back(std::move(result));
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
  results_[benchmark_case.name()].push_back(std::move(result));
}

const std::vector<Result>& Session::results(const std::string& name) const {
  static const std::vector<Result> none;
  const auto found = results_.find(name);
  return found == results_.end() ? none : found->second;
}

size_t Session::count(Outcome outcome) const {
  return std::ranges::count_if(results_, [&](const auto& entry) {
    return std::ranges::count(entry.second, outcome, &Result::outcome) > 0;
  });
}

}  // namespace warpwatch
