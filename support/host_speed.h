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

struct TimeAndLoop {
  double time = 0;
  double reference = 0;

  // The lower, the quieter the host was. Some calls follow the loop wholly and some not at all, so
  // this goes half of the way.
  [[nodiscard]] double disturbance() const { return time / std::sqrt(reference); }
};

// In seconds, of work that cannot be sampled between loops: those run just before and after it.
TimeAndLoop time_once(const std::function<void()>& work);

// The machine, as a log sees it.
struct Host {
  std::function<double()> now;
  std::function<double()> time_loop = time_reference_loop;
  // Moves this thread to another core, if it may. Leave it out to stay.
  std::function<bool()> leave_core = [] { return false; };
};

// In seconds, of a call's medians, one for each millisecond.
struct HostTimes {
  TimeAndLoop fastest;  // The least, and the loop's least. One quiet moment is enough for it.
  // The mean of the few least, and of the loops around them. It serves where no moment was quiet.
  TimeAndLoop better;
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
  HostTimes summarise(size_t count);

 private:
  struct Block {
    size_t samples_so_far;
    double call, loop_before, loop_after;
  };

  const Block& end_block();
  double time_loop();
  [[nodiscard]] bool is_slow(double loop) const;
  double find_fast_core(double loop);

  Host host_;
  double& fastest_loop_;
  std::vector<Block> blocks_;
  std::vector<double> samples_;  // Since the last block.
  size_t samples_so_far_ = 0;
  double loop_before_ = 0;
  double block_start_ = 0;
  double fastest_call_ = INFINITY;  // Of the blocks' medians.
  double slow_seconds_ = 0;
  double next_search_ = 0;
};

}  // namespace warpwatch
