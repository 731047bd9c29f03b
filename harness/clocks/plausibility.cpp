#include "harness/clocks/plausibility.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace warpwatch {
namespace {

// Far enough beyond the card that neither caches, sparsity nor Winograd's algorithm get there.
constexpr double kOverFastestUnit = 4;
constexpr double kOverMemory = 3;
constexpr double kCacheOverMemory = 20;
// What the calibrated constant can take off a real kernel.
constexpr double kSlackSeconds = 2e-6;

[[noreturn]] void refuse(double rate, const char* unit, double rated) {
  throw CallFailed(
      fmt::format("{}{} is far beyond the card's {}{}: either work escapes the timed interval, or "
                  "the job counts too much",
                  format_metric(rate), unit, format_metric(rated), unit));
}

}  // namespace

void throw_escaped(const std::string& what) {
  throw CallFailed(
      fmt::format("work escapes the timed interval: {} runs on another stream; launch it on "
                  "the timed stream, or fork and join that stream with events",
                  what));
}

void require_possible_rate(const Job& job, const Card& card, double seconds) {
  if (!job.arithmetic) return;
  const double longest = seconds + kSlackSeconds;
  // Not the job's own unit: many a job on the tensor cores leaves that at its default.
  const double fastest = peak_flops(card, Arithmetic::kTensorInt8);
  if (!job.flops_are_nominal && job.flops > kOverFastestUnit * fastest * longest)
    refuse(job.flops / seconds, "FLOP/s", fastest);
  const double bandwidth = rated_bandwidth(card);
  const double past_cache = job.bytes - static_cast<double>(card.l2_bytes);
  if (bandwidth > 0 &&
      std::max(past_cache / kOverMemory, job.bytes / kCacheOverMemory) > bandwidth * longest) {
    refuse(job.bytes / seconds, "B/s", bandwidth);
  }
}

}  // namespace warpwatch
