#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warpwatch {

// What only NVML knows of a card. It only reads, and each answer is empty where NVML gives none.
class Nvml {
 public:
  explicit Nvml(const std::string& pci_bus_id);
  explicit Nvml(unsigned index);
  // In the order of their bus addresses; none without NVML.
  static std::vector<std::unique_ptr<Nvml>> all();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  [[nodiscard]] std::optional<std::string> driver_version() const;
  [[nodiscard]] std::optional<std::string> uuid() const;
  // Asking takes a millisecond, so an answer serves for a tenth of a second.
  [[nodiscard]] std::optional<unsigned> sm_clock_mhz() const;
  // Recent cards average it over a second.
  [[nodiscard]] std::optional<double> power_watts() const;
  [[nodiscard]] std::optional<unsigned> temperature_celsius() const;
  [[nodiscard]] std::optional<unsigned> power_limit_watts() const;
  [[nodiscard]] std::optional<bool> persistence() const;
  [[nodiscard]] std::optional<bool> mig() const;
  // Those with a context, beyond `ours`. Empty under MIG, where NVML would count those of all the
  // instances.
  [[nodiscard]] std::optional<unsigned> other_processes(unsigned ours, bool under_mps) const;
  // What holds the clocks down now, such as "power cap"; "" if nothing does.
  [[nodiscard]] std::optional<std::string> throttling() const;

 private:
  bool started_;
  void* device_ = nullptr;
  mutable std::optional<unsigned> sm_clock_mhz_;
  mutable std::chrono::steady_clock::time_point sm_clock_read_;
};

}  // namespace warpwatch
