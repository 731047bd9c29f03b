#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "warpwatch/card.h"
#include "warpwatch/sampling.h"

namespace warpwatch {

// What is done to L2 before a sample.
enum class Flush { kNone, kRead, kWrite };

// What a variant hands to the harness.
struct Job {
  // On the device clock this only enqueues on stream(). On the host clock it also waits for
  // whatever it wants counted.
  std::function<void()> call = {};
  // Runs once, after the first call. Throws WrongResult. Without it the result is labelled
  // unverified.
  std::function<void()> verify = {};

  double flops = 0;
  double bytes = 0;  // The least that the call must move.
  double items = 0;
  // Empty if the job is not bound by the card's arithmetic or memory, and so has no roofline.
  std::optional<Arithmetic> arithmetic = Arithmetic::kFp32;
  std::map<std::string, double> counters = {};

  // Run around every call, outside the timing.
  std::function<void()> before = {};
  std::function<void()> after = {};
  std::optional<Flush> flush = {};  // Overrides --l2.

  // On the process clock, in place of `call`.
  std::function<Estimate(const SamplingRule&)> sample_processes = {};

  // `flops` counts the definition, and the algorithm may do far fewer, so no rate is too high.
  bool flops_are_nominal = false;
  // To list its kernels, `call` is once made while its stream is being captured into a graph.
  bool may_be_captured = true;
};

}  // namespace warpwatch
