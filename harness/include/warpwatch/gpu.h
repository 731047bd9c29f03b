#pragma once

#include <functional>

#include "warpwatch/internals/gpu_parts.h"

namespace warpwatch {

// One card's context, with the stream that is timed.
class Gpu : public internals::GpuParts {
 public:
  explicit Gpu(int index) : GpuParts(index) {}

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
};

}  // namespace warpwatch
