#include "harness/clocks/event_rig.h"

#include "warpwatch/instruments.h"

namespace warpwatch {
namespace {

// Far above the time to enqueue a call, far below a display watchdog's seconds.
constexpr uint64_t kHoldTimeoutNanoseconds = 25'000'000;
// L2 does not evict strictly in order of age, so one pass of its size would leave lines behind.
constexpr size_t kCachesPerFlush = 3;

}  // namespace

EventRig::EventRig(cudaStream_t stream, size_t l2_bytes)
    : stream_(stream), eviction_(DeviceBuffer<std::byte>::poisoned(kCachesPerFlush * l2_bytes)) {}

void EventRig::flush(Flush how) {
  if (how == Flush::kRead) launch_read(eviction_.data(), eviction_.bytes(), nullptr, stream_);
  if (how == Flush::kWrite) {
    WARPWATCH_CHECK(cudaMemsetAsync(eviction_.data(), 0xFF, eviction_.bytes(), stream_));
  }
}

void EventRig::hold() {
  flags().released = 0;
  flags().timed_out = 0;
  launch_hold(&flags(), kHoldTimeoutNanoseconds, stream_);
}

void EventRig::record_start() { WARPWATCH_CHECK(cudaEventRecord(start_.get(), stream_)); }

void EventRig::record_stop() { WARPWATCH_CHECK(cudaEventRecord(stop_.get(), stream_)); }

double EventRig::elapsed_seconds() {
  WARPWATCH_CHECK(cudaEventSynchronize(stop_.get()));
  float milliseconds = 0;
  WARPWATCH_CHECK(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
  return milliseconds * 1e-3;
}

double EventRig::sm_clock_mhz() {
  auto* megahertz = static_cast<double*>(megahertz_.get());
  launch_count_cycles(megahertz, stream_);
  synchronize();
  return *megahertz;
}

}  // namespace warpwatch
