// A shared host changes its speed by up to a half, for spells of 20 to 200 ms. A fixed loop that is
// timed between the samples of a call shows which part of the call's time was the host's doing.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace warpwatch {

// The seconds that a few microseconds of integer arithmetic take now.
double time_reference_loop();

// All in seconds.
struct HostTimes {
  double reference = 0;  // The loop's median.
  double steady = 0;     // The call's median, had the host kept that speed throughout.
  double mean = 0;       // Unlike the medians, it shows a call that stalls now and then.
};

// Takes a call's samples as they are made, and times the loop about once a millisecond of them.
class HostSpeedLog {
 public:
  explicit HostSpeedLog(std::function<double()> time_loop = time_reference_loop);

  // `seconds` of one call, in a sample that made `calls`.
  void add(double seconds, size_t calls = 1);
  // Of the last `count` samples, of which there must be one.
  HostTimes summarise(size_t count);

 private:
  void end_block();

  std::function<double()> time_loop_;
  double loop_before_block_;
  double seconds_in_block_ = 0;
  std::vector<double> samples_;
  std::vector<double> references_;  // Of each sample whose block has ended.
};

}  // namespace warpwatch
