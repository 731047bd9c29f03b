#include "warpwatch/gpu.h"

#include <algorithm>

#include "harness/clocks/event_rig.h"
#include "support/nvml.h"
#include "warpwatch/instruments.h"

namespace warpwatch {
namespace {

constexpr size_t kBandwidthBytes = size_t{2} << 30;
// An idle card runs at a low clock, and needs some work to leave it.
constexpr uint64_t kWakeNanoseconds = 10'000'000;

Stream open_context(int index) {
  WARPWATCH_CHECK(cudaSetDevice(index));
  return make_stream();
}

}  // namespace

internals::GpuParts::GpuParts(int index)
    : card_(describe_card(index)),
      stream_(open_context(index)),
      nvml_(std::make_unique<Nvml>(card_.pci_bus_id)),
      rig_(std::make_unique<EventRig>(stream_.get(), card_.l2_bytes)) {}

internals::GpuParts::~GpuParts() = default;

void Gpu::synchronize() const { WARPWATCH_CHECK(cudaStreamSynchronize(stream())); }

DeviceClock& internals::GpuParts::clock(Flush flush) {
  auto& slot = clocks_[flush];
  if (!slot) {
    launch_spin(kWakeNanoseconds, nullptr, rig_->stream());
    slot = std::make_unique<DeviceClock>(*rig_, flush, [this] { launch_empty(rig_->stream()); });
  }
  return *slot;
}

double Gpu::quick_seconds(const std::function<void()>& enqueue) {
  DeviceClock& timer = clock(Flush::kRead);
  timer.start_job();
  enqueue();
  return sample_until({.precision = 0.01, .budget_seconds = 0.003},
                      timer.source([&] { return timer.sample(enqueue); }))
      .median;
}

double Gpu::read_bandwidth() {
  if (read_bandwidth_ == 0) {
    size_t free = 0;
    size_t total = 0;
    WARPWATCH_CHECK(cudaMemGetInfo(&free, &total));
    const auto data = DeviceBuffer<float>::random(std::min(kBandwidthBytes, free / 64 * 16) / 4, 0);
    const double seconds =
        quick_seconds([&] { launch_read(data.data(), data.bytes(), nullptr, stream()); });
    read_bandwidth_ = static_cast<double>(data.bytes()) / seconds;
  }
  return read_bandwidth_;
}

}  // namespace warpwatch
