#pragma once

#include "harness/clocks/device_clock.h"
#include "harness/clocks/hold.h"
#include "warpwatch/resources.h"

namespace warpwatch {

// The steps of a sample on a real stream. Its events and buffers serve every sample.
class EventRig final : public Rig {
 public:
  EventRig(cudaStream_t stream, size_t l2_bytes);

  void flush(Flush how) override;
  void hold() override;
  void record_start() override;
  void record_stop() override;
  void release() noexcept override { flags().released = 1; }
  double elapsed_seconds() override;
  [[nodiscard]] bool hold_timed_out() const override { return flags().timed_out != 0; }
  // Counted on the card. It moves in steps of 15 MHz that NVML does not show.
  double sm_clock_mhz() override;

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  void set_stream(cudaStream_t stream) { stream_ = stream; }
  void synchronize() const { WARPWATCH_CHECK(cudaStreamSynchronize(stream_)); }

 private:
  [[nodiscard]] HoldFlags& flags() const { return *static_cast<HoldFlags*>(flags_.get()); }

  cudaStream_t stream_;
  Event start_ = make_event();
  Event stop_ = make_event();
  PinnedMemory flags_ = allocate_pinned(sizeof(HoldFlags));
  PinnedMemory megahertz_ = allocate_pinned(sizeof(double));
  DeviceBuffer<std::byte> eviction_;
};

}  // namespace warpwatch
