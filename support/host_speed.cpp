#include "support/host_speed.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <utility>

#include "support/cores.h"
#include "support/median.h"

namespace warpwatch {
namespace {

constexpr double kBlockSeconds = 1e-3;
constexpr int kLoopSteps = 2000;
constexpr double kSteadyQuantile = 0.1;
// Steps of the clock's frequency are smaller than this, and a shared core is slower.
constexpr double kSlow = 1.2;
// A call also waits for caches and locks that neighbours use, which the loop does not feel.
constexpr double kSlowCall = 1.04;
constexpr int kCoresToTry = 12;
// A search leaves the caches cold, so one that fails is not repeated at once.
constexpr double kAfterFailedSearch = 10e-3;

// Four independent chains, as one would not feel another thread on the same core. Aligned and never
// inlined, so that its time does not depend on the code around it.
[[gnu::noinline, gnu::aligned(64)]] void run_reference_loop() {
  uint64_t a = 1;
  uint64_t b = 2;
  uint64_t c = 3;
  uint64_t d = 4;
  for (int step = 0; step < kLoopSteps; ++step) {
    a += a >> 3;
    b += b >> 5;
    c += c >> 7;
    d += d >> 9;
    asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
  }
}

double fastest_loop_of_process = 0;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

double time_reference_loop() {
  // The median of three leaves out an interrupt, and the first run's cold cache.
  std::array<double, 3> times{};
  for (double& seconds : times) {
    const double start = seconds_now();
    run_reference_loop();
    seconds = seconds_now() - start;
  }
  std::ranges::sort(times);
  // A coarse clock may not have moved at all.
  return std::max(times[1], 1e-9);
}

double steady_time(std::vector<double> times) {
  std::ranges::sort(times);
  return quantile(times, kSteadyQuantile);
}

TimedOnce time_once(const std::function<void()>& work) {
  const double loop_before = time_reference_loop();
  const double start = seconds_now();
  work();
  const double seconds = seconds_now() - start;
  return {seconds, std::sqrt(loop_before * time_reference_loop())};
}

HostSpeedLog::HostSpeedLog()
    : HostSpeedLog({seconds_now, time_reference_loop,
                    [cores = CoreChanger()] { return cores.leave_core(); }},
                   fastest_loop_of_process) {}

HostSpeedLog::HostSpeedLog(Host host, double& fastest_loop)
    : host_(std::move(host)), fastest_loop_(fastest_loop) {
  // One core alone does not show whether it is shared.
  if (fastest_loop_ == 0) {
    fastest_loop_ = host_.time_loop();
    for (int tried = 0; tried < kCoresToTry && host_.leave_core(); ++tried) time_loop();
  }
  blocks_.push_back({0, find_fast_core(time_loop())});
  block_start_ = host_.now();
}

void HostSpeedLog::add(double seconds) {
  samples_.push_back(seconds);
  const double elapsed = host_.now() - block_start_;
  if (elapsed < kBlockSeconds) return;
  const double loop = time_loop();
  const double call = median(
      {samples_.begin() + static_cast<ptrdiff_t>(blocks_.back().first_sample), samples_.end()});
  fastest_call_ = std::min(fastest_call_, call);
  if (is_slow(std::max(blocks_.back().loop, loop)) || call > kSlowCall * fastest_call_)
    slow_seconds_ += elapsed;
  blocks_.push_back({samples_.size(), find_fast_core(loop)});
  block_start_ = host_.now();
}

HostTimes HostSpeedLog::summarise(size_t count) const {
  const size_t first = samples_.size() - count;
  std::vector<double> medians;
  std::vector<double> loops;
  auto end = samples_.end();
  for (const Block& block : std::views::reverse(blocks_)) {
    const auto start =
        samples_.begin() + static_cast<ptrdiff_t>(std::max(block.first_sample, first));
    if (start == end) continue;
    medians.push_back(median({start, std::exchange(end, start)}));
    loops.push_back(block.loop);
  }
  return {steady_time(std::move(medians)), steady_time(std::move(loops))};
}

double HostSpeedLog::time_loop() {
  const double loop = host_.time_loop();
  fastest_loop_ = std::min(fastest_loop_, loop);
  return loop;
}

bool HostSpeedLog::is_slow(double loop) const { return loop > kSlow * fastest_loop_; }

// Returns the loop's time on the core where it ends.
double HostSpeedLog::find_fast_core(double loop) {
  if (!is_slow(loop) || host_.now() < next_search_) return loop;
  for (int tried = 0; tried < kCoresToTry && is_slow(loop) && host_.leave_core(); ++tried)
    loop = time_loop();
  if (is_slow(loop)) next_search_ = host_.now() + kAfterFailedSearch;
  return loop;
}

}  // namespace warpwatch
