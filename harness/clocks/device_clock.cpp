#include "harness/clocks/device_clock.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace warpwatch {
namespace {

// One timeout may be the host losing its time slice.
constexpr int kTimeoutsToGiveUp = 2;
constexpr int kCalibrationSamples = 200;
// Under a profiler each launch can take a second.
constexpr int kUnheldCalibrationSamples = 4;

class HoldGuard {
 public:
  explicit HoldGuard(Rig& rig) : rig_(rig) { rig.hold(); }
  HoldGuard(const HoldGuard&) = delete;
  HoldGuard& operator=(const HoldGuard&) = delete;
  ~HoldGuard() { rig_.release(); }

 private:
  Rig& rig_;
};

double enqueue_between_events(Rig& rig, const std::function<void()>& call) {
  rig.record_start();
  const double start = steady_seconds();
  call();
  const double host_seconds = steady_seconds() - start;
  rig.record_stop();
  return host_seconds;
}

// As robust as a median, but not tied to the steps in which events count.
double interquartile_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const auto quarter = std::ssize(values) / 4;
  return std::accumulate(values.begin() + quarter, values.end() - quarter, 0.0) /
         static_cast<double>(std::ssize(values) - 2 * quarter);
}

}  // namespace

Sample sample_plain_events(Rig& rig, const std::function<void()>& call) {
  const double host_seconds = enqueue_between_events(rig, call);
  return {std::max(rig.elapsed_seconds(), DeviceClock::kResolution), host_seconds};
}

DeviceClock::DeviceClock(Rig& rig, Flush flush, const std::function<void()>& empty_call)
    : rig_(rig), flush_(flush) {
  empty_call();  // Loads its module.
  std::vector<double> readings;
  while (std::ssize(readings) < (held_ ? kCalibrationSamples : kUnheldCalibrationSamples)) {
    readings.push_back(read(empty_call, {}).seconds);
  }
  can_hold_ = held_;
  overhead_ = interquartile_mean(readings);
}

Sample DeviceClock::sample(const std::function<void()>& call, const std::function<void()>& before) {
  Sample reading = read(call, before);
  reading.seconds = std::max(reading.seconds - overhead_, kResolution);
  return reading;
}

Sample DeviceClock::read(const std::function<void()>& call, const std::function<void()>& before) {
  for (int timeouts = 0;; ++timeouts) {
    if (timeouts == kTimeoutsToGiveUp) held_ = false;
    if (before) before();
    if (const auto reading = attempt(call)) return *reading;
  }
}

std::optional<Sample> DeviceClock::attempt(const std::function<void()>& call) {
  rig_.flush(flush_);
  if (!held_) return sample_plain_events(rig_, call);
  Sample reading;
  {
    const HoldGuard guard(rig_);
    reading.host_seconds = enqueue_between_events(rig_, call);
  }
  reading.seconds = rig_.elapsed_seconds();
  if (rig_.hold_timed_out()) return std::nullopt;
  return reading;
}

}  // namespace warpwatch
