#pragma once

#include <functional>
#include <optional>

#include "warpwatch/gpu.h"
#include "warpwatch/sampling.h"

namespace warpwatch {

// The steps of a sample, apart from their order, which can so be tested without a card.
class Rig {
 public:
  virtual ~Rig() = default;
  virtual void flush(Flush how) = 0;
  virtual void hold() = 0;
  virtual void record_start() = 0;
  virtual void record_stop() = 0;
  virtual void release() noexcept = 0;
  // Waits for the stop event.
  virtual double elapsed_seconds() = 0;
  [[nodiscard]] virtual bool hold_timed_out() const = 0;
  virtual double sm_clock_mhz() = 0;
};

// Record, call, record, with nothing held, flushed or taken off.
Sample sample_plain_events(Rig& rig, const std::function<void()>& call);

// An event pair also counts the gaps in which the card waits for the host to enqueue the next
// thing. With the stream held until all is queued, what is left is a constant, which is taken off.
//
// A call that loads a module, allocates or synchronises waits for the held stream, and the stream
// for the call. The hold's timeout breaks that, and the call is from then on timed unheld.
class DeviceClock {
 public:
  // The step in which events count on current cards, and the least time ever reported.
  static constexpr double kResolution = 32e-9;

  // Calibrates on `empty_call`, which enqueues a kernel that does nothing.
  DeviceClock(Rig& rig, Flush flush, std::function<void()> empty_call);

  // The constant moves as memory is allocated, so it is measured again beside each benchmark.
  void calibrate_again();
  // After work that met the power limit, the card's clock stays low for a tenth of a second. If it
  // does not come back, the lower one is taken as usual.
  void await_usual_clock();
  // Forgets that the last job could not be held.
  void start_job() { held_ = can_hold_; }
  // `before` runs ahead of every attempt. With coarse events a sample can be below zero.
  Sample sample(const std::function<void()>& call, const std::function<void()>& before = {});

  // With the step and the least time of this clock.
  [[nodiscard]] SampleSource source(const std::function<Sample()>& take) const;

  [[nodiscard]] double step_seconds() const { return step_; }
  [[nodiscard]] bool held() const { return held_; }
  [[nodiscard]] bool can_hold() const { return can_hold_; }
  [[nodiscard]] double overhead_seconds() const { return overhead_; }

 private:
  Sample read(const std::function<void()>& call, const std::function<void()>& before);
  std::optional<Sample> attempt(const std::function<void()>& call);

  std::vector<Sample> read_empty(int count);

  Rig& rig_;
  std::function<void()> empty_call_;
  Flush flush_;
  bool can_hold_ = true;
  bool held_ = true;
  double overhead_ = 0;
  double step_ = 0;
  double usual_mhz_ = 0;
};

}  // namespace warpwatch
