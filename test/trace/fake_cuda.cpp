// Stands in for CUPTI, and for a driver that it watches.
#include "test/trace/fake_cuda.h"

#include <cupti.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr size_t kRecordsInBuffer = 1000;
// Its clock moves only in its own calls, so that wall times are exact.
constexpr uint64_t kLaunchNanoseconds = 5000;
std::atomic<uint64_t> clock_now = 1'000'000'000'000;

struct Buffer {
  std::vector<CUpti_ActivityKernel9> records;
  std::map<size_t, SteadyClock::time_point> running_until;  // By the record's place.
};

struct Driver {
  std::recursive_mutex mutex;
  CUpti_CallbackFunc callback = nullptr;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> enabled;
  CUpti_BuffersCallbackRequestFunc lend = nullptr;
  CUpti_BuffersCallbackCompleteFunc take = nullptr;
  std::list<Buffer> buffers;
  std::vector<CUpti_ActivityKernel9> captured;
  bool records = false;
  uint64_t cost_of_record = 0;
  bool capturing = false, fails_next = false, drops_next = false;
  int delay_of_next = 0;
  size_t dropped = 0;
  uint32_t correlation = 0;
  uint32_t device = 0;
  int blocks = 1;
  std::vector<std::string> modules;
  size_t module = 0;
  std::array<uint64_t, 4> stream_ends = {};
  size_t stream = 0;
};

Driver& driver = *new Driver();

void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (driver.enabled.contains({domain, id})) driver.callback(nullptr, domain, id, data);
}

void notify_of_resource(CUpti_CallbackId id, void* descriptor) {
  CUpti_ResourceData resource{};
  resource.resourceDescriptor = descriptor;
  notify(CUPTI_CB_DOMAIN_RESOURCE, id, &resource);
}

// A call of the runtime, and within it one of the driver.
template <class Work>
void as_call(CUpti_CallbackId of_runtime, CUpti_CallbackId of_driver, const Work& work,
             const char* symbol = nullptr) {
  const std::scoped_lock lock(driver.mutex);
  CUpti_CallbackData call{};
  call.symbolName = symbol;
  call.correlationId = ++driver.correlation;
  notify(CUPTI_CB_DOMAIN_RUNTIME_API, of_runtime, &call);
  notify(CUPTI_CB_DOMAIN_DRIVER_API, of_driver, &call);
  int status = std::exchange(driver.fails_next, false) ? 1 : 0;
  if (status == 0) work();
  call.callbackSite = CUPTI_API_EXIT;
  call.functionReturnValue = &status;
  notify(CUPTI_CB_DOMAIN_DRIVER_API, of_driver, &call);
  notify(CUPTI_CB_DOMAIN_RUNTIME_API, of_runtime, &call);
}

void enqueue(CUpti_ActivityKernel9 record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    uint64_t& stream_end = driver.stream_ends.at(driver.stream);
    const uint64_t duration = record.end - record.start;
    record.start = std::max(stream_end, clock_now.load());
    stream_end = record.end = record.start + duration;
    record.correlationId = driver.correlation;
  }
  if (!driver.records) return;
  if (std::exchange(driver.drops_next, false)) {
    ++driver.dropped;
    return;
  }
  if (driver.buffers.empty() || driver.buffers.back().records.size() == kRecordsInBuffer) {
    cuptiActivityFlushAll(0);
    driver.buffers.emplace_back();
  }
  Buffer& buffer = driver.buffers.back();
  if (const int delay = std::exchange(driver.delay_of_next, 0); delay > 0)
    buffer.running_until[buffer.records.size()] =
        SteadyClock::now() + std::chrono::milliseconds(delay);
  buffer.records.push_back(record);
}

// False if it is kept back, as one with a record of running work is unless that is forced.
bool deliver(Buffer& buffer, bool forced) {
  for (const auto& [place, end] : buffer.running_until) {
    if (end <= SteadyClock::now()) continue;
    if (!forced) return false;
    buffer.records[place].start = buffer.records[place].end = 0;
  }
  uint8_t* bytes = nullptr;
  size_t size = 0;
  size_t most = 0;
  driver.lend(&bytes, &size, &most);
  const size_t used = buffer.records.size() * sizeof(CUpti_ActivityKernel9);
  std::memcpy(bytes, buffer.records.data(), used);
  driver.take(nullptr, 0, bytes, size, used);
  return true;
}

void show_module(CUpti_CallbackId id) {
  if (driver.modules.empty()) return;
  const std::string& image = driver.modules.at(driver.module);
  CUpti_ModuleResourceData module{static_cast<uint32_t>(driver.module), image.size(), image.data()};
  notify_of_resource(id, &module);
}

void launch(const char* name, uint64_t nanoseconds) {
  clock_now += kLaunchNanoseconds + (driver.records ? driver.cost_of_record : 0);
  show_module(CUPTI_CBID_RESOURCE_MODULE_PROFILED);
  CUpti_ActivityKernel9 record{};
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.name = name;
  record.deviceId = driver.device;
  record.gridX = driver.blocks;
  record.gridY = record.gridZ = record.blockX = record.blockY = record.blockZ = 1;
  record.start = 1;
  record.end = 1 + nanoseconds;
  if (!driver.capturing) return enqueue(record);
  record.graphNodeId = driver.captured.size() + 1;
  driver.captured.push_back(record);
  CUpti_GraphData graph{};
  std::memcpy(static_cast<void*>(&graph.node), &record.graphNodeId, sizeof(uint64_t));
  notify_of_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, &graph);
}

}  // namespace

// The names are CUPTI's own.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

void fake_start() {
  if (const char* tool = std::getenv("CUDA_INJECTION64_PATH"))
    reinterpret_cast<int (*)()>(dlsym(dlopen(tool, RTLD_NOW), "InitializeInjection"))();
  if (const char* card = std::getenv("FAKE_CARD"))
    std::ofstream(std::string(card) + "/" + std::to_string(getpid())).flush();
}

void fake_profile(bool on) {
  as_call(0, on ? CUPTI_DRIVER_TRACE_CBID_cuProfilerStart : CUPTI_DRIVER_TRACE_CBID_cuProfilerStop,
          [] {});
}

void fake_launch(const char* name, uint64_t nanoseconds) {
  as_call(
      CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
      [&] { launch(name, nanoseconds); }, name);
}

void fake_load_module(const char* image, size_t size) {
  driver.module = driver.modules.size();
  driver.modules.emplace_back(image, size);
  show_module(CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

void fake_allocate_managed() {
  as_call(0, CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged, [] {});
}

void fake_spend(uint64_t nanoseconds) { clock_now += nanoseconds; }
void fake_set_cost_of_record(uint64_t nanoseconds) { driver.cost_of_record = nanoseconds; }
void fake_set_stream(size_t index) { driver.stream = index; }

void fake_synchronize() {
  as_call(CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020,
          CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize,
          [] { clock_now = std::max(clock_now.load(), std::ranges::max(driver.stream_ends)); });
}

void fake_query(uint64_t nanoseconds) {
  as_call(CUPTI_RUNTIME_TRACE_CBID_cudaDeviceGetAttribute_v5000, 0,
          [&] { clock_now += nanoseconds; });
}

void fake_allocate(uint64_t address, uint64_t bytes) {
  CUpti_ActivityMemory3 memory{};
  memory.kind = CUPTI_ACTIVITY_KIND_MEMORY2;
  memory.memoryOperationType = bytes > 0 ? CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION
                                         : CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
  memory.memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  memory.address = address;
  memory.bytes = bytes;
  CUpti_ActivityKernel9 record{};
  static_assert(sizeof memory <= sizeof record);
  std::memcpy(&record, &memory, sizeof memory);
  as_call(bytes > 0 ? CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020
                    : CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020,
          0, [&] {
            clock_now += 40'000;
            enqueue(record);
          });
}

CUptiResult cuptiGetTimestamp(uint64_t* timestamp) {
  *timestamp = clock_now;
  return CUPTI_SUCCESS;
}

void fake_raise_alarm() {
  as_call(0, 0, [] { std::raise(SIGALRM); });
}

void fake_set_module(size_t index) { driver.module = index; }
void fake_set_blocks(int blocks) { driver.blocks = blocks; }
void fake_fail_next() { driver.fails_next = true; }
void fake_drop_next() { driver.drops_next = true; }
void fake_delay_next(int milliseconds) { driver.delay_of_next = milliseconds; }
void fake_set_device(uint32_t device) { driver.device = device; }

CUresult cuInit(unsigned /*flags*/) { return CUDA_SUCCESS; }

CUresult cuDriverGetVersion(int* version) {
  *version = 12'080;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = std::getenv("FAKE_CARD") == nullptr ? 0 : 2;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "Card %d", device);
  return CUDA_SUCCESS;
}

// As an H200 answers.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  std::map<int, int> answers{{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
                             {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
                             {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'980'000},
                             {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 3'201'000},
                             {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 6016}};
  *value = answers[which];
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  std::memset(uuid, 0xA0 + device, sizeof *uuid);
  return CUDA_SUCCESS;
}

void fake_capture(bool on) { driver.capturing = on; }

void fake_launch_graph() {
  as_call(0, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, [] {
    clock_now += kLaunchNanoseconds;
    for (const auto& record : driver.captured) enqueue(record);
  });
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback,
                           void* /*data*/) {
  if (driver.callback != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  driver.callback = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  const std::map<std::pair<CUpti_CallbackDomain, uint32_t>, const char*> names{
      {{CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000},
       "cudaLaunchKernel_v7000"},
      {{CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020},
       "cudaDeviceSynchronize_v3020"},
      {{CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceGetAttribute_v5000},
       "cudaDeviceGetAttribute_v5000"},
      {{CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020},
       "cudaMalloc_v3020"},
      {{CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020}, "cudaFree_v3020"},
      {{CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize}, "cuCtxSynchronize"},
      {{CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart}, "cuProfilerStart"},
      {{CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop}, "cuProfilerStop"},
      {{CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel}, "cuLaunchKernel"},
      {{CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged},
       "cuMemAllocManaged"},
      {{CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch}, "cuGraphLaunch"}};
  *name = names.contains({domain, id}) ? names.at({domain, id}) : "cuOther";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t /*on*/, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const std::scoped_lock lock(driver.mutex);
  driver.enabled.emplace(domain, id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc lend,
                                           CUpti_BuffersCallbackCompleteFunc take) {
  driver.lend = lend;
  driver.take = take;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind /*kind*/) {
  driver.records = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t* id) {
  *id = reinterpret_cast<uintptr_t>(node);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  const std::scoped_lock lock(driver.mutex);
  if (driver.take == nullptr) return CUPTI_ERROR_INVALID_OPERATION;
  driver.buffers.remove_if([&](Buffer& each) { return deliver(each, flags != 0); });
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* dropped) {
  const std::scoped_lock lock(driver.mutex);
  *dropped = std::exchange(driver.dropped, 0);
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
