#include "support/nvml.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "support/symbols.h"

namespace warpwatch {
namespace {

// Not every toolkit has nvml.h, so the few constants of its stable ABI are repeated here.
constexpr const char* kLibrary = "libnvidia-ml.so.1";
constexpr int kSmClock = 1;
constexpr int kCoreTemperature = 0;
constexpr int kInsufficientSize = 7;
constexpr std::array<std::pair<unsigned long long, const char*>, 5> kThrottleReasons{{
    {0x04, "power cap"},
    {0x08, "hardware slowdown"},
    {0x20, "temperature"},
    {0x40, "hardware thermal slowdown"},
    {0x80, "power brake"},
}};

template <class Value, class... Arguments>
std::optional<Value> query(void* device, const char* name, Arguments... arguments) {
  Value value{};
  if (device == nullptr || !call_if_present(kLibrary, name, device, arguments..., &value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace

Nvml::Nvml(const std::string& pci_bus_id) : started_(call_if_present(kLibrary, "nvmlInit_v2")) {
  if (!started_ || !call_if_present(kLibrary, "nvmlDeviceGetHandleByPciBusId_v2",
                                    pci_bus_id.c_str(), &device_)) {
    device_ = nullptr;
  }
}

Nvml::Nvml(unsigned index) : started_(call_if_present(kLibrary, "nvmlInit_v2")) {
  if (!started_ || !call_if_present(kLibrary, "nvmlDeviceGetHandleByIndex_v2", index, &device_))
    device_ = nullptr;
}

std::vector<std::unique_ptr<Nvml>> Nvml::all() {
  std::vector<std::unique_ptr<Nvml>> cards;
  cards.push_back(std::make_unique<Nvml>(0U));
  unsigned count = 0;
  if (cards[0]->started_) call_if_present(kLibrary, "nvmlDeviceGetCount_v2", &count);
  cards.resize(count);
  for (unsigned index = 1; index < count; ++index) cards[index] = std::make_unique<Nvml>(index);
  return cards;
}

Nvml::~Nvml() {
  if (started_) call_if_present(kLibrary, "nvmlShutdown");
}

std::optional<std::string> Nvml::driver_version() const {
  std::array<char, 96> version{};
  if (!started_ || !call_if_present(kLibrary, "nvmlSystemGetDriverVersion", version.data(),
                                    unsigned{version.size()})) {
    return std::nullopt;
  }
  return version.data();
}

std::optional<std::string> Nvml::uuid() const {
  std::array<char, 96> uuid{};
  if (device_ == nullptr ||
      !call_if_present(kLibrary, "nvmlDeviceGetUUID", device_, uuid.data(), unsigned{uuid.size()}))
    return std::nullopt;
  return uuid.data();
}

std::optional<unsigned> Nvml::sm_clock_mhz() const {
  if (const auto now = std::chrono::steady_clock::now();
      now - sm_clock_read_ > std::chrono::milliseconds(100)) {
    sm_clock_mhz_ = query<unsigned>(device_, "nvmlDeviceGetClockInfo", kSmClock);
    sm_clock_read_ = now;
  }
  return sm_clock_mhz_;
}

std::optional<double> Nvml::power_watts() const {
  const auto milliwatts = query<unsigned>(device_, "nvmlDeviceGetPowerUsage");
  return milliwatts ? std::optional(*milliwatts / 1e3) : std::nullopt;
}

std::optional<unsigned> Nvml::temperature_celsius() const {
  return query<unsigned>(device_, "nvmlDeviceGetTemperature", kCoreTemperature);
}

std::optional<unsigned> Nvml::power_limit_watts() const {
  const auto milliwatts = query<unsigned>(device_, "nvmlDeviceGetEnforcedPowerLimit");
  return milliwatts ? std::optional(*milliwatts / 1000) : std::nullopt;
}

std::optional<bool> Nvml::persistence() const {
  const auto mode = query<int>(device_, "nvmlDeviceGetPersistenceMode");
  return mode ? std::optional(*mode != 0) : std::nullopt;
}

std::optional<bool> Nvml::mig() const {
  unsigned current = 0;
  const auto pending = query<unsigned>(device_, "nvmlDeviceGetMigMode", &current);
  return pending ? std::optional(current != 0) : std::nullopt;
}

std::optional<unsigned> Nvml::other_processes(unsigned ours, bool under_mps) const {
  if (mig().value_or(false)) return std::nullopt;
  // Counted, not matched by process ID: in a container NVML reports the host's IDs. Under MPS the
  // ordinary list has the server in place of its clients.
  const auto list = reinterpret_cast<int (*)(void*, unsigned*, void*)>(
      find_symbol(kLibrary, under_mps ? "nvmlDeviceGetMPSComputeRunningProcesses_v3"
                                      : "nvmlDeviceGetComputeRunningProcesses_v3"));
  if (device_ == nullptr || list == nullptr) return std::nullopt;
  unsigned count = 0;
  const int status = list(device_, &count, nullptr);
  if (status != 0 && status != kInsufficientSize) return std::nullopt;
  return count - std::min(count, ours);
}

std::optional<std::string> Nvml::throttling() const {
  auto mask = query<unsigned long long>(device_, "nvmlDeviceGetCurrentClocksEventReasons");
  // Its former name, deprecated in CUDA 13, is all that older drivers have.
  if (!mask) mask = query<unsigned long long>(device_, "nvmlDeviceGetCurrentClocksThrottleReasons");
  if (!mask) return std::nullopt;
  std::vector<const char*> reasons;
  for (const auto& [bit, reason] : kThrottleReasons) {
    if ((*mask & bit) != 0) reasons.push_back(reason);
  }
  return fmt::format("{}", fmt::join(reasons, ", "));
}

}  // namespace warpwatch
