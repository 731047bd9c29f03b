#include "harness/device/activity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "harness/device/driver.h"

#ifdef WARPWATCH_CUPTI_FOLDER
#include <cupti.h>
#endif

namespace warpwatch {

#ifdef WARPWATCH_CUPTI_FOLDER

namespace {

constexpr size_t kBufferBytes = size_t{256} << 10;
constexpr std::array kKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                            CUPTI_ACTIVITY_KIND_MEMSET};

// CUPTI hands over full buffers from a thread of its own.
std::mutex delivering;
std::vector<Activity> delivered;

// The toolkit keeps it in a folder that the loader often does not search.
const std::string& library() {
  static const std::string name = fmt::format("libcupti.so.{}", CUDART_VERSION / 1000);
  static const std::string found = find_symbol(name.c_str(), "cuptiFinalize") != nullptr
                                       ? name
                                       : WARPWATCH_CUPTI_FOLDER "/" + name;
  return found;
}

template <class... Arguments>
bool call_cupti(const char* name, Arguments... arguments) {
  return call_if_present(library().c_str(), name, arguments...);
}

// Later versions of these records only add fields at the end.
template <class Record>
Activity activity_of(const CUpti_Activity* general) {
  const auto& record = *reinterpret_cast<const Record*>(general);
  Activity activity{{}, record.start, record.end, record.streamId, record.correlationId};
  if constexpr (requires { record.gridX; }) {
    const auto extents = [](auto... sizes) { return std::vector{static_cast<unsigned>(sizes)...}; };
    activity.kernel = {record.name != nullptr ? record.name : "unnamed",
                       extents(record.gridX, record.gridY, record.gridZ),
                       extents(record.blockX, record.blockY, record.blockZ),
                       record.registersPerThread};
  }
  return activity;
}

void CUPTIAPI lend_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *buffer = static_cast<uint8_t*>(std::malloc(kBufferBytes));
  *size = *buffer != nullptr ? kBufferBytes : 0;
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer,
                          size_t /*size*/, size_t used) {
  static const auto next = reinterpret_cast<decltype(&cuptiActivityGetNextRecord)>(
      find_symbol(library().c_str(), "cuptiActivityGetNextRecord"));
  const std::lock_guard lock(delivering);
  for (CUpti_Activity* record = nullptr; next(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (record->kind == kKinds[0]) delivered.push_back(activity_of<CUpti_ActivityKernel9>(record));
    if (record->kind == kKinds[1]) delivered.push_back(activity_of<CUpti_ActivityMemcpy5>(record));
    if (record->kind == kKinds[2]) delivered.push_back(activity_of<CUpti_ActivityMemset4>(record));
  }
  std::free(buffer);
}

std::vector<Activity> stop_recording() {
  // A fault shows again at the next call that is checked.
  static_cast<void>(cudaDeviceSynchronize());
  call_cupti("cuptiActivityFlushAll", uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED});
  for (const CUpti_ActivityKind kind : kKinds) call_cupti("cuptiActivityDisable", kind);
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
  return find_symbol(library().c_str(), "cuptiFinalize") == nullptr ? "it is not installed" : "";
}

std::vector<Activity> ActivityLog::record(const std::function<void()>& work) {
  if (!obstacle_.empty()) return {};
  if (!attached_) {
    CUpti_SubscriberHandle claim = nullptr;
    const CUpti_CallbackFunc ignore = [](void* /*data*/, CUpti_CallbackDomain /*domain*/,
                                         CUpti_CallbackId /*id*/, const void* /*call*/) {};
    attached_ = call_cupti("cuptiSubscribe", &claim, ignore, static_cast<void*>(nullptr)) &&
                call_cupti("cuptiUnsubscribe", claim) &&
                call_cupti("cuptiActivityRegisterCallbacks", lend_buffer, take_buffer);
  }
  if (!attached_ || !std::ranges::all_of(kKinds, [](CUpti_ActivityKind kind) {
        return call_cupti("cuptiActivityEnable", kind);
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
  call_cupti("cuptiFinalize");
}

#else

std::string ActivityLog::find_obstacle() { return "this build has no CUPTI"; }
std::vector<Activity> ActivityLog::record(const std::function<void()>& /*work*/) { return {}; }
void ActivityLog::detach() noexcept {}

#endif

}  // namespace warpwatch
