#include "harness/device/activity.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>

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

template <class Record>
Activity activity_of(const Record& record, [[maybe_unused]] const char* name) {
  Activity activity{{}, record.start, record.end, record.streamId, record.correlationId};
  if constexpr (requires { record.gridX; }) {
    const auto extents = [](auto... sizes) { return std::vector{static_cast<unsigned>(sizes)...}; };
    activity.kernel = {name, extents(record.gridX, record.gridY, record.gridZ),
                       extents(record.blockX, record.blockY, record.blockZ),
                       record.registersPerThread};
  }
  return activity;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer,
                          size_t /*size*/, size_t used) {
  const std::lock_guard lock(delivering);
  cupti::drain_buffer(buffer, used, [](const auto& record, const char* name) {
    delivered.push_back(activity_of(record, name));
  });
}

std::vector<Activity> stop_recording() {
  // A fault shows again at the next call that is checked.
  static_cast<void>(cudaDeviceSynchronize());
  cupti::call("cuptiActivityFlushAll", uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED});
  for (const CUpti_ActivityKind kind : cupti::kKindsOfWork)
    cupti::call("cuptiActivityDisable", kind);
  const std::lock_guard lock(delivering);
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
  if (!attached_) {
    CUpti_SubscriberHandle claim = nullptr;
    const CUpti_CallbackFunc ignore = [](void* /*data*/, CUpti_CallbackDomain /*domain*/,
                                         CUpti_CallbackId /*id*/, const void* /*call*/) {};
    attached_ = cupti::call("cuptiSubscribe", &claim, ignore, static_cast<void*>(nullptr)) &&
                cupti::call("cuptiUnsubscribe", claim) &&
                cupti::call("cuptiActivityRegisterCallbacks", cupti::lend_buffer<kBufferBytes>,
                            take_buffer);
  }
  if (!attached_ || !std::ranges::all_of(cupti::kKindsOfWork, [](CUpti_ActivityKind kind) {
        return cupti::call("cuptiActivityEnable", kind);
      })) {
    detach();
    obstacle_ = "another tool has it, or it does not support this card or driver";
    return {};
  }
  try {
    work();
  } catch (...) {
    stop_recording();
    throw;
  }
  return stop_recording();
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
