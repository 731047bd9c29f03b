// Stands in for CUPTI, and for a driver that it watches.
#include "test/trace/fake_cuda.h"

#include <cupti.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace {

constexpr size_t kRecordsInBuffer = 1000;

struct Driver {
  std::recursive_mutex mutex;
  CUpti_CallbackFunc callback = nullptr;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> enabled;
  CUpti_BuffersCallbackRequestFunc lend = nullptr;
  CUpti_BuffersCallbackCompleteFunc take = nullptr;
  std::vector<CUpti_ActivityKernel9> records, captured;
  bool capturing = false;
  uint32_t correlation = 0;
  uint32_t device = 0;
};

Driver& driver = *new Driver();

void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (driver.enabled.contains({domain, id})) driver.callback(nullptr, domain, id, data);
}

void enter(CUpti_CallbackId id) {
  CUpti_CallbackData call{};
  call.correlationId = ++driver.correlation;
  notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

void complete(CUpti_ActivityKernel9 record) {
  record.correlationId = driver.correlation;
  driver.records.push_back(record);
  if (driver.records.size() == kRecordsInBuffer) cuptiActivityFlushAll(0);
}

}  // namespace

// The names are CUPTI's own.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

void fake_start() {
  if (const char* tool = std::getenv("CUDA_INJECTION64_PATH"))
    reinterpret_cast<int (*)()>(dlsym(dlopen(tool, RTLD_NOW), "InitializeInjection"))();
}

void fake_profile(bool on) {
  enter(on ? CUPTI_DRIVER_TRACE_CBID_cuProfilerStart : CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
}

void fake_launch(const char* name, uint64_t nanoseconds) {
  const std::scoped_lock lock(driver.mutex);
  enter(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  CUpti_ActivityKernel9 record{};
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.name = name;
  record.deviceId = driver.device;
  record.gridX = 1;
  record.start = 1;
  record.end = 1 + nanoseconds;
  if (!driver.capturing) return complete(record);
  record.graphNodeId = driver.captured.size() + 1;
  driver.captured.push_back(record);
  CUpti_GraphData graph{};
  std::memcpy(static_cast<void*>(&graph.node), &record.graphNodeId, sizeof(uint64_t));
  CUpti_ResourceData resource{};
  resource.resourceDescriptor = &graph;
  notify(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, &resource);
}

void fake_set_device(uint32_t device) { driver.device = device; }

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "Card %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  std::memset(uuid, 0xA0 + device, sizeof *uuid);
  return CUDA_SUCCESS;
}

void fake_capture(bool on) { driver.capturing = on; }

void fake_launch_graph() {
  const std::scoped_lock lock(driver.mutex);
  enter(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  for (const auto& record : driver.captured) complete(record);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback,
                           void* /*data*/) {
  if (driver.callback != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  driver.callback = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  const bool launches =
      domain == CUPTI_CB_DOMAIN_DRIVER_API && id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel;
  *name = launches ? "cuLaunchKernel" : "cuOther";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t /*on*/, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  driver.enabled.emplace(domain, id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc lend,
                                           CUpti_BuffersCallbackCompleteFunc take) {
  driver.lend = lend;
  driver.take = take;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind /*kind*/) { return CUPTI_SUCCESS; }

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t* id) {
  *id = reinterpret_cast<uintptr_t>(node);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t /*flags*/) {
  const std::scoped_lock lock(driver.mutex);
  if (driver.records.empty() || driver.take == nullptr) return CUPTI_SUCCESS;
  uint8_t* buffer = nullptr;
  size_t size = 0;
  size_t most = 0;
  driver.lend(&buffer, &size, &most);
  const size_t used = driver.records.size() * sizeof(CUpti_ActivityKernel9);
  std::memcpy(buffer, driver.records.data(), used);
  driver.records.clear();
  driver.take(nullptr, 0, buffer, size, used);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t used, CUpti_Activity** record) {
  uint8_t* next = *record == nullptr
                      ? buffer
                      : reinterpret_cast<uint8_t*>(*record) + sizeof(CUpti_ActivityKernel9);
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
