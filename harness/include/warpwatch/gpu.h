#pragma once

#include <functional>
#include <map>
#include <memory>
#include <typeindex>

#include "warpwatch/card.h"
#include "warpwatch/resources.h"

namespace warpwatch {

enum class Flush { kNone, kRead, kWrite };

class DeviceClock;
class EventRig;
class Nvml;

// One card's context, with the stream that is timed and the instruments that time it.
class Gpu {
 public:
  explicit Gpu(int index);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  [[nodiscard]] const Card& card() const { return card_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  void synchronize() const;

  // One T(Gpu&) for the life of the context: for library handles, which are slow to create.
  template <class T>
  T& shared() {
    auto& slot = shared_[typeid(T)];
    if (!slot) slot = std::make_shared<T>(*this);
    return *static_cast<T*>(slot.get());
  }

  // The median of a few samples on the device clock, for choosing among candidates.
  double quick_seconds(const std::function<void()>& enqueue);
  // In bytes a second; measured on first use.
  double read_bandwidth();

  // Calibrated on first use.
  DeviceClock& clock(Flush flush);
  EventRig& rig() { return *rig_; }
  [[nodiscard]] const Nvml& nvml() const { return *nvml_; }

 private:
  Card card_;
  Stream stream_;
  std::unique_ptr<Nvml> nvml_;
  std::unique_ptr<EventRig> rig_;
  std::map<Flush, std::unique_ptr<DeviceClock>> clocks_;
  std::map<std::type_index, std::shared_ptr<void>> shared_;
  double read_bandwidth_ = 0;
};

}  // namespace warpwatch
