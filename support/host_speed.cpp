#include "support/host_speed.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <utility>

#include "support/median.h"

namespace warpwatch {
namespace {

constexpr double kBlockSeconds = 1e-3;
constexpr int kLoopSteps = 2000;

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

}  // namespace

double time_reference_loop() {
  // The median of three leaves out an interrupt, and the first run's cold cache.
  std::array<double, 3> times{};
  for (double& seconds : times) {
    const auto start = std::chrono::steady_clock::now();
    run_reference_loop();
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  // A coarse clock may not have moved at all.
  return std::max(times[1], 1e-9);
}

HostSpeedLog::HostSpeedLog(std::function<double()> time_loop)
    : time_loop_(std::move(time_loop)), loop_before_block_(time_loop_()) {}

void HostSpeedLog::add(double seconds, size_t calls) {
  samples_.push_back(seconds);
  seconds_in_block_ += seconds * static_cast<double>(calls);
  if (seconds_in_block_ >= kBlockSeconds) end_block();
}

void HostSpeedLog::end_block() {
  const double after = time_loop_();
  references_.resize(samples_.size(), (std::exchange(loop_before_block_, after) + after) / 2);
  seconds_in_block_ = 0;
}

HostTimes HostSpeedLog::summarise(size_t count) {
  if (references_.size() < samples_.size()) end_block();
  const auto first = static_cast<ptrdiff_t>(samples_.size() - count);
  HostTimes times{.reference = median({references_.begin() + first, references_.end()})};
  std::vector<double> at_that_speed;
  for (size_t i = first; i < samples_.size(); ++i) {
    at_that_speed.push_back(samples_[i] * times.reference / references_[i]);
    times.mean += samples_[i] / static_cast<double>(count);
  }
  times.steady = median(std::move(at_that_speed));
  return times;
}

}  // namespace warpwatch
