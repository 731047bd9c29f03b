// The harness's own side of a Gpu.
#pragma once

#include <map>
#include <memory>
#include <typeindex>

#include "warpwatch/card.h"
#include "warpwatch/job.h"
#include "warpwatch/resources.h"

namespace warpwatch {

class DeviceClock;
class EventRig;
class Nvml;

namespace internals {

class GpuParts {
 public:
  GpuParts(const GpuParts&) = delete;
  GpuParts& operator=(const GpuParts&) = delete;

  // Calibrated on first use.
  DeviceClock& clock(Flush flush);
  EventRig& rig() { return *rig_; }
  [[nodiscard]] const Nvml& nvml() const { return *nvml_; }

 protected:
  explicit GpuParts(int index);
  ~GpuParts();

  Card card_;
  Stream stream_;
  std::unique_ptr<Nvml> nvml_;
  std::unique_ptr<EventRig> rig_;
  std::map<Flush, std::unique_ptr<DeviceClock>> clocks_;
  std::map<std::type_index, std::shared_ptr<void>> shared_;
  double read_bandwidth_ = 0;
};

}  // namespace internals
}  // namespace warpwatch
