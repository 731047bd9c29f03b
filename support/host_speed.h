// A core runs up to half as fast while its other hardware thread is busy, which on a shared host
// happens for spells of 20 to 200 ms. A fixed loop that is timed between the samples of a call
// shows those spells.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

namespace warpwatch {

// The seconds that a few microseconds of integer arithmetic take now.
double time_reference_loop();

// Of times that the host can only lengthen: their tenth percentile. There must be one.
double steady_time(std::vector<double> times);

// Of work that happens once, and so cannot be sampled between loops.
struct TimedOnce {
  double seconds = 0;
  double reference = 0;  // The loop's time just before and after it, on the same core.
};

TimedOnce time_once(const std::function<void()>& work);

// The machine, as a log sees it.
struct Host {
  std::function<double()> now;
  std::function<double()> time_loop = time_reference_loop;
  // Moves this thread to another core, if it may. Leave it out to stay.
  std::function<bool()> leave_core = [] { return false; };
};

// All in seconds.
struct HostTimes {
  double steady = 0;     // The call's median in the host's better milliseconds.
  double reference = 0;  // The loop's time in its better ones.
};

// Takes a call's samples as they are made, and times the loop once a millisecond.
class HostSpeedLog {
 public:
  // Of the calling thread, which it moves off a shared core.
  HostSpeedLog();
  // `fastest_loop` is the least that the loop has taken, or zero. Logs share it, and lower it.
  HostSpeedLog(Host host, double& fastest_loop);

  void add(double seconds);
  // For how long the loop or the call has been slower than at its best.
  [[nodiscard]] double slow_seconds() const { return slow_seconds_; }
  // Of the last `count` samples, of which there must be one.
  [[nodiscard]] HostTimes summarise(size_t count) const;

 private:
  struct Block {
    size_t first_sample;
    double loop;  // Before it.
  };

  double time_loop();
  [[nodiscard]] bool is_slow(double loop) const;
  double find_fast_core(double loop);

  Host host_;
  double& fastest_loop_;
  std::vector<double> samples_;
  std::vector<Block> blocks_;
  double block_start_ = 0;
  double fastest_call_ = INFINITY;  // Of the blocks' medians.
  double slow_seconds_ = 0;
  double next_search_ = 0;
};

}  // namespace warpwatch
