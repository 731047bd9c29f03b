#include "harness/device/environment.h"

#include <cuda.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "harness/clocks/device_clock.h"
#include "harness/clocks/hold.h"
#include "harness/device/activity.h"
#include "harness/device/driver.h"
#include "harness/device/probes.h"
#include "schema/keys.h"
#include "support/nvml.h"
#include "support/text.h"

namespace warpwatch {
namespace {

#ifdef __OPTIMIZE__
constexpr bool kOptimised = true;
#else
constexpr bool kOptimised = false;
#endif

std::string on_or_off(std::optional<bool> setting) {
  if (!setting) return "unknown";
  return *setting ? "on" : "off";
}

template <class T>
std::string or_unknown(const std::optional<T>& value) {
  return value ? fmt::to_string(*value) : "unknown";
}

std::string module_loading() {
  CUmoduleLoadingMode mode{};
  if (!call_driver("cuModuleGetLoadingMode", &mode)) return "unknown";
  return mode == CU_MODULE_LAZY_LOADING ? "lazy" : "eager";
}

bool runs_native_code(const Card& card) {
  const char* forced = std::getenv("CUDA_FORCE_PTX_JIT");
  return has_native_code(compiled_architectures(), card.capability) &&
         (forced == nullptr || forced != std::string_view("1"));
}

Environment describe_gpu(const Gpu& gpu) {
  const Card& card = gpu.card();
  const Nvml& nvml = gpu.nvml();
  const std::string throttling = or_unknown(nvml.throttling());
  return {
      {keys::kGpuName, card.name},
      {keys::kGpuIndex, fmt::to_string(card.index)},
      {keys::kGpuUuid, card.uuid},
      {"mps", on_or_off(card.mps)},
      {"rated_bandwidth_bytes_per_second", fmt::format("{:.4g}", rated_bandwidth(card))},
      {keys::kCapability, fmt::format("{}.{}", card.capability / 10, card.capability % 10)},
      {"sm_count", fmt::to_string(card.multiprocessors)},
      {"gpu_memory_bytes", fmt::to_string(card.memory_bytes)},
      {"l2_bytes", fmt::to_string(card.l2_bytes)},
      {"sm_clock_max_mhz", fmt::format("{:.0f}", card.clock_hz / 1e6)},
      {keys::kSmClockMhz, or_unknown(nvml.sm_clock_mhz())},
      {"memory_clock_mhz", fmt::format("{:.0f}", card.memory_clock_hz / 1e6)},
      {"peak_fp32_flops", fmt::format("{:.4g}", peak_flops(card, Arithmetic::kFp32))},
      {keys::kDriverVersion, or_unknown(nvml.driver_version())},
      {"power_limit_watts", or_unknown(nvml.power_limit_watts())},
      {"ecc", on_or_off(card.ecc)},
      {"persistence_mode", on_or_off(nvml.persistence())},
      {"mig", on_or_off(nvml.mig())},
      {"watchdog", on_or_off(card.watchdog)},
      {keys::kThrottling, throttling.empty() ? "none" : throttling},
      {keys::kOtherProcesses, or_unknown(nvml.other_processes(1, card.mps))},
      {"module_loading", module_loading()},
      {"device_code", runs_native_code(card) ? "native" : "ptx"},
  };
}

Environment describe_probes(Gpu* gpu) {
  Environment environment;
  for (const auto& [key, nanoseconds] : probe_nanoseconds(gpu))
    environment[key] = fmt::format("{:.0f}", nanoseconds);
  return environment;
}

Environment calibrate(Gpu& gpu, Flush flush) {
  try {
    Environment environment = describe_probes(&gpu);
    const DeviceClock& clock = gpu.clock(flush);
    auto& log = gpu.shared<ActivityLog>();
    log.record([] {});  // Only trying shows whether another tool has it.
    environment.insert(
        {{keys::kReadBandwidth, fmt::format("{:.4g}", gpu.read_bandwidth())},
         {keys::kTimerOverhead, fmt::format("{:.0f}", clock.overhead_seconds() * 1e9)},
         {keys::kTimerStep, fmt::format("{:.0f}", clock.step_seconds() * 1e9)},
         {"cupti", log.obstacle().empty() ? "on" : log.obstacle()},
         {"stream_hold", on_or_off(clock.can_hold())}});
    return environment;
  } catch (const std::exception& error) {
    return {{"calibration_error", error.what()}};
  }
}

// Virtual machines often share a name for several generations, so the numbers are added.
std::string cpu_model() {
  std::map<std::string, std::string> fields;
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line) && !line.empty();) {
    const std::vector<std::string> parts = split(line, ':');
    fields.emplace(trim(parts.front()), trim(parts.back()));
  }
  if (fields.contains("CPU part"))
    return fmt::format("implementer {}, part {}", fields["CPU implementer"], fields["CPU part"]);
  return fmt::format("{} (family {}, model {})", fields["model name"], fields["cpu family"],
                     fields["model"]);
}

// Those that change which arithmetic the libraries do, under their own names.
Environment arithmetic_variables() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    for (const char* start : {"NVIDIA_TF32_OVERRIDE=", "CUBLAS_EMULAT", "CUBLAS_FIXEDPOINT_",
                              "CUBLAS_WORKSPACE_CONFIG="}) {
      if (setting.starts_with(start))
        variables.emplace(setting.substr(0, setting.find('=')),
                          setting.substr(setting.find('=') + 1));
    }
  }
  return variables;
}

}  // namespace

bool has_native_code(const std::vector<int>& architectures, int capability) {
  return std::ranges::any_of(architectures, [&](int architecture) {
    return architecture / 10 == capability / 10 && architecture <= capability;
  });
}

Environment describe_environment(const Suite& suite, const Session& session, Gpu* gpu) {
  const Options& options = session.options();
  const std::string build_type = WARPWATCH_BUILD_TYPE;
  Environment environment = gpu != nullptr ? describe_gpu(*gpu) : Environment();
  if (gpu != nullptr && !options.profile) environment.merge(calibrate(*gpu, options.flush));
  if (gpu == nullptr && !options.profile) environment.merge(describe_probes(nullptr));
  environment.merge(arithmetic_variables());
  if (suite.context) environment.merge(suite.context());
  if (!session.no_gpu_reason().empty()) environment[keys::kNoGpuReason] = session.no_gpu_reason();
  environment.insert({
      {keys::kResultsFormat, fmt::to_string(kFormatVersion)},
      {keys::kVersion, WARPWATCH_VERSION},
      {keys::kBuildType, build_type.empty() ? "none" : build_type},
      {"optimised", on_or_off(kOptimised)},
      {keys::kCompiler, __VERSION__},
      {keys::kArchitectures, fmt::to_string(fmt::join(compiled_architectures(), ","))},
      {keys::kCudaRuntimeVersion, runtime_cuda_version()},
      {"cuda_driver_version", driver_cuda_version()},
      {keys::kL2, options.flush == Flush::kNone ? "warm" : "flush"},
      {keys::kLoad, options.sustained ? kSustained : kBurst},
      {keys::kCpuModel, cpu_model()},
      {"precision_percent", fmt::format("{:g}", options.precision * 100)},
      {keys::kProfile, on_or_off(options.profile)},
  });
  for (const auto& [key, title] : keys::kHeadlines) environment.try_emplace(key, kNotInUse);
  environment.try_emplace(keys::kGpuUuid, kNotInUse);
  return environment;
}

}  // namespace warpwatch
