#include "harness/device/activity.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>

#include "schema/machine_code.h"

#ifdef WARPWATCH_CUPTI_FOLDER
#include "support/cupti.h"
#endif

namespace warpwatch {

#ifdef WARPWATCH_CUPTI_FOLDER

namespace {

constexpr size_t kBufferBytes = size_t{256} << 10;

// CUPTI hands over full buffers from a thread of its own.
std::mutex delivering;
std::vector<Activity> delivered;

// CUPTI shows a kernel's module at each launch, even one that was loaded before it attached.
using Module = std::map<std::string, KernelCode>;
std::map<std::pair<uint32_t, size_t>, Module> modules;
std::set<const Module*> modules_in_use;

void CUPTIAPI on_module(void* /*ours*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
                        const void* resource) {
  const auto& image = cupti::module_of(resource);
  if (image.pCubin == nullptr) return;
  const std::scoped_lock lock(delivering);
  const auto [module, is_new] = modules.try_emplace({image.moduleId, image.cubinSize});
  if (is_new) module->second = kernels_in_cubin({image.pCubin, image.cubinSize});
  modules_in_use.insert(&module->second);
}

void add_code(KernelLaunch& kernel) {
  for (const Module* module : modules_in_use) {
    const auto code = module->find(kernel.name);
    // Of two kernels of one name, the choice must not depend on an address.
    if (code == module->end() || code->second.hash < kernel.code_hash) continue;
    kernel.code_hash = code->second.hash;
    kernel.local_bytes = code->second.local_bytes;
    kernel.instructions = code->second.instructions;
  }
}

template <class Record>
Activity activity_of(const Record& record, const char* name) {
  KernelLaunch work{name};
  if constexpr (requires { record.gridX; }) {
    const auto extents = [](auto... sizes) { return std::vector{static_cast<unsigned>(sizes)...}; };
    work.grid = extents(record.gridX, record.gridY, record.gridZ);
    work.block = extents(record.blockX, record.blockY, record.blockZ);
    work.registers = record.registersPerThread;
    work.shared_bytes = record.staticSharedMemory + record.dynamicSharedMemory;
    add_code(work);
  } else {
    work.bytes = static_cast<double>(record.bytes);
  }
  return {work, record.start, record.end, record.streamId, record.correlationId};
}

void CUPTIAPI take_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer,
                          size_t /*size*/, size_t used) {
  const std::scoped_lock lock(delivering);
  cupti::drain_buffer(buffer, used, [](const auto& record, const char* name) {
    delivered.push_back(activity_of(record, name));
  });
}

std::vector<Activity> stop_recording(CUpti_SubscriberHandle claim) {
  // A fault shows again at the next call that is checked.
  static_cast<void>(cudaDeviceSynchronize());
  cupti::call("cuptiActivityFlushAll", uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED});
  for (const CUpti_ActivityKind kind : cupti::kKindsOfWork)
    cupti::call("cuptiActivityDisable", kind);
  cupti::call("cuptiUnsubscribe", claim);
  const std::scoped_lock lock(delivering);
  modules_in_use.clear();
  return std::exchange(delivered, {});
}

}  // namespace

// CUPTI serves one tool at a time, and that should be the user's.
std::string ActivityLog::find_obstacle() {
  for (const char* variable : {"CUDA_INJECTION64_PATH", "NV_COMPUTE_PROFILER_PERFWORKS_DIR",
                               "NV_SANITIZER_INJECTION_PORT_BASE"}) {
    if (std::getenv(variable) != nullptr) return "a profiler is attached";
  }
  return cupti::is_installed() ? "" : "it is not installed";
}

std::vector<Activity> ActivityLog::record(const std::function<void()>& work) {
  if (!obstacle_.empty()) return {};
  CUpti_SubscriberHandle claim = nullptr;
  const bool claimed =
      cupti::call("cuptiSubscribe", &claim, on_module, static_cast<void*>(nullptr));
  if (claimed && !std::exchange(attached_, true))
    cupti::call("cuptiActivityRegisterCallbacks", cupti::lend_buffer<kBufferBytes>, take_buffer);
  if (!claimed || !std::ranges::all_of(cupti::kKindsOfWork, [](CUpti_ActivityKind kind) {
        return cupti::call("cuptiActivityEnable", kind);
      })) {
    if (claimed) cupti::call("cuptiUnsubscribe", claim);
    detach();
    obstacle_ = "another tool has it, or it does not support this card or driver";
    return {};
  }
  cupti::call("cuptiEnableCallback", 1U, claim, CUPTI_CB_DOMAIN_RESOURCE,
              CUPTI_CBID_RESOURCE_MODULE_PROFILED);
  try {
    work();
  } catch (...) {
    stop_recording(claim);
    throw;
  }
  return stop_recording(claim);
}

void ActivityLog::detach() noexcept {
  if (!std::exchange(attached_, false)) return;
  static_cast<void>(cudaDeviceSynchronize());
  cupti::call("cuptiFinalize");
}

#else

std::string ActivityLog::find_obstacle() { return "this build has no CUPTI"; }
std::vector<Activity> ActivityLog::record(const std::function<void()>& /*work*/) { return {}; }
void ActivityLog::detach() noexcept {}

#endif

}  // namespace warpwatch
