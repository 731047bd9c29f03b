// --load=sustained: a card that runs hot, as it does in an application.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "warpwatch/fixture.h"

namespace warpwatch {

// What NVML says of the card; NaN where it does not.
struct Vitals {
  double sm_clock_mhz = NAN;
  double power_watts = NAN;
  double temperature_celsius = NAN;
};

// Calls that ran back to back.
struct Batch {
  Sample each;  // Of one of them.
  Vitals vitals;
};

struct SustainedEstimate {
  Estimate estimate;  // Its "median" is the mean, as a loop would take it.
  Vitals vitals;
  bool settled = false;
};

// Runs batches until time and power have settled, or for `most_seconds`, and then measures for a
// second or the rule's least time. An exact number of samples is taken without settling.
SustainedEstimate sample_sustained(const SamplingRule& rule, double most_seconds,
                                   const std::function<Batch()>& run_batch,
                                   const std::function<double()>& now = steady_seconds);

// One job several times over, each with operands of its own, so that a call finds none of its data
// in L2.
class Rotation {
 public:
  // `another` prepares one more copy of `job`.
  Rotation(const Job& job, const std::function<Job()>& another, Gpu& gpu, bool warm_cache);

  Batch run_batch();
  // The next copy's call with its hooks, and with `mark` on both sides of the call itself.
  void run_one(const std::function<void()>& mark);
  [[nodiscard]] size_t copies() const { return jobs_.size(); }
  [[nodiscard]] bool fits_in_l2() const { return fits_in_l2_; }

 private:
  Gpu& gpu_;
  std::vector<Job> jobs_;
  bool fits_in_l2_ = false;
  size_t next_ = 0;
  size_t batch_calls_ = 1;
  Vitals vitals_;
  double vitals_read_ = 0;
};

}  // namespace warpwatch
