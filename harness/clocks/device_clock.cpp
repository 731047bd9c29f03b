#include "harness/clocks/device_clock.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace warpwatch {
namespace {

// One timeout may be the host losing its time slice.
constexpr int kTimeoutsToGiveUp = 2;
constexpr int kCalibrationSamples = 200;
constexpr int kRecalibrationSamples = 24;
// With events that count in longer steps than this, a mean takes many more samples.
constexpr double kCoarseStep = 200e-9;
// Under a profiler each launch can take a second.
constexpr int kUnheldCalibrationSamples = 4;
// Of the card's usual clock, which moves by a step or two under light work.
constexpr double kLowClock = 0.975;
constexpr double kMostWaitForClock = 0.3;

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

// Every reading is a multiple of the step, so it is at most the least gap between any two, or from
// zero.
double find_step(const std::vector<Sample>& readings) {
  constexpr double kRounding = 2e-9;  // Events come as a float of milliseconds.
  std::vector<double> times{0};
  for (const Sample& each : readings) times.push_back(each.seconds);
  std::ranges::sort(times);
  double step = times.back();
  for (size_t i = 1; i < times.size(); ++i) {
    if (const double gap = times[i] - times[i - 1]; gap > kRounding) step = std::min(step, gap);
  }
  return step;
}

}  // namespace

Sample sample_plain_events(Rig& rig, const std::function<void()>& call) {
  const double host_seconds = enqueue_between_events(rig, call);
  return {std::max(rig.elapsed_seconds(), DeviceClock::kResolution), host_seconds};
}

DeviceClock::DeviceClock(Rig& rig, Flush flush, std::function<void()> empty_call)
    : rig_(rig), empty_call_(std::move(empty_call)), flush_(flush) {
  empty_call_();  // Loads its module.
  const std::vector<Sample> readings = read_empty(kCalibrationSamples);
  can_hold_ = held_;
  // Unheld readings are too few to show a step.
  step_ = can_hold_ ? find_step(readings) : 0;
  overhead_ = summarise(readings, step_, 0).median;
}

std::vector<Sample> DeviceClock::read_empty(int count) {
  std::vector<Sample> readings;
  while (std::ssize(readings) < (held_ ? count : kUnheldCalibrationSamples))
    readings.push_back(read(empty_call_, {}));
  return readings;
}

void DeviceClock::calibrate_again() {
  if (!can_hold_) return;
  const bool held = std::exchange(held_, true);
  const std::vector<Sample> readings =
      read_empty(step_ > kCoarseStep ? 2 * kCalibrationSamples : kRecalibrationSamples);
  if (std::exchange(held_, held)) overhead_ = summarise(readings, step_, 0).median;
}

void DeviceClock::await_usual_clock() {
  const double end = steady_seconds() + kMostWaitForClock;
  double megahertz = rig_.sm_clock_mhz();
  const auto is_low = [&] { return megahertz < kLowClock * usual_mhz_; };
  while (is_low() && steady_seconds() < end) megahertz = rig_.sm_clock_mhz();
  if (is_low() || megahertz > usual_mhz_) usual_mhz_ = megahertz;
}

SampleSource DeviceClock::source(const std::function<Sample()>& take) const {
  return {.take = take, .step = step_, .least = kResolution};
}

Sample DeviceClock::sample(const std::function<void()>& call, const std::function<void()>& before) {
  Sample reading = read(call, before);
  reading.seconds -= overhead_;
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
