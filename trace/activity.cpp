#include "trace/activity.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <unordered_map>

#include "schema/trace.h"
#include "support/cupti.h"
#include "timeline/call_kinds.h"
#include "trace/launches.h"
#include "trace/libraries.h"
#include "trace/region.h"
#include "trace/tracer.h"
#include "trace/wall_clock.h"
#include "trace/wrappers.h"

namespace warpwatch::trace {
namespace {

constexpr size_t kBufferBytes = size_t{2} << 20;
// Above the number of any function of the driver or the runtime.
constexpr CUpti_CallbackId kMostFunctions = 2000;

enum class CallKind : uint8_t { kOther, kEnqueues, kLaunches, kManagesMemory };

struct Function {
  std::string name;
  CallKind kind = CallKind::kOther;
  std::optional<timeline::Activity> activity;
};

struct State {
  Launches launches;
  std::array<Function, kMostFunctions> driver_calls = {}, runtime_calls = {};
  CUpti_SubscriberHandle subscriber = nullptr;
  std::atomic<bool> follows_modules = false;
  std::atomic<uint8_t*> spare_buffer = nullptr;
  std::mutex mutex;
  std::map<std::pair<uint32_t, size_t>, ModuleId> modules;  // By CUPTI's id and their size.
  ModuleId last_module = 0;
  std::unordered_map<uint64_t, Origin> graph_nodes;  // Those that a library call became.
  Recorded recorded;
};

// Set once CUPTI has started, and never freed.
State* state = nullptr;

uint64_t id_of(CUgraphNode node) {
  uint64_t id = 0;
  cupti::call("cuptiGetGraphNodeId", node, &id);
  return id;
}

void on_graph_node(CUpti_CallbackId id, const CUpti_GraphData& graph) {
  Launches::mark_captured();
  note_capture();
  if (graph.nodeType > CU_GRAPH_NODE_TYPE_MEMSET) return;
  const bool is_clone = id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
  Origin origin = is_clone ? Origin() : LibraryCall::captured();
  const uint64_t original = is_clone ? id_of(graph.originalNode) : 0;
  const uint64_t node = id_of(graph.node);
  const std::scoped_lock lock(state->mutex);
  if (const auto found = state->graph_nodes.find(original); found != state->graph_nodes.end())
    origin = found->second;
  if (origin.row != 0 && node != 0) state->graph_nodes[node] = origin;
}

void watch(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  cupti::call("cuptiEnableCallback", 1U, state->subscriber, domain, id);
}

void note_blind_spot(const char* words) {
  const std::scoped_lock lock(state->mutex);
  state->recorded.blind_spots.insert(words);
}

void on_module_loaded(const CUpti_ModuleResourceData& image) {
  note_module_load();
  if (image.pCubin == nullptr) return;
  const OwnWork reading;
  const std::string_view cubin(image.pCubin, image.cubinSize);
  for (const char* function : {"__cudaCDP2LaunchDevice", "cudaGraphLaunch"}) {
    if (memmem(cubin.data(), cubin.size(), function, std::strlen(function)) != nullptr)
      note_blind_spot("the program can launch work from the device, which a trace does not count");
  }
  std::unique_lock lock(state->mutex);
  const ModuleId module = state->last_module = std::min(state->last_module + 1, kUnknownModule - 1);
  state->modules[{image.moduleId, image.cubinSize}] = module;
  lock.unlock();
  if (!ledger().add_module(module, cubin) || state->follows_modules.exchange(true)) return;
  // CUPTI now shows the module at each launch, which few programs have to pay for.
  watch(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_PROFILED);
  state->launches.set_module(kUnknownModule);
}

void on_module_launched(const CUpti_ModuleResourceData& image) {
  const std::scoped_lock lock(state->mutex);
  const auto found = state->modules.find({image.moduleId, image.cubinSize});
  if (found != state->modules.end()) state->launches.set_module(found->second);
}

// The program's own time starts after the one call, and ends before the other.
void on_profiler(CUpti_CallbackId id, bool enters) {
  if (enters && id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop && region().is_open()) {
    close_phase(0);
    region().leave();
  } else if (!enters && id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart && !region().is_open()) {
    region().enter();
    open_phase(0);
  }
}

uint32_t key_of(std::string_view name) {
  return static_cast<uint32_t>(std::hash<std::string_view>()(name)) | 1;
}

// Zero if the call enqueues none.
uint32_t key_of_work(const Function& function, const CUpti_CallbackData& call) {
  const bool is_kernel = function.activity == timeline::Activity::kLaunch;
  if (is_kernel && call.symbolName != nullptr) return key_of(call.symbolName);
  const bool enqueues =
      function.kind == CallKind::kLaunches || function.kind == CallKind::kEnqueues;
  return enqueues ? key_of(function.name) : 0;
}

void on_function(const Function& function, CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  if (!function.activity) return on_profiler(id, enters);
  const uint32_t work = enters && is_light_process() ? key_of_work(function, call) : 0;
  if (enters) enter_cuda(function.name.c_str(), *function.activity, call.correlationId, work);
  if (!enters) leave_cuda();
  const CallKind kind = function.kind;
  if (kind == CallKind::kOther) return;
  if (is_light_process()) {
    if (enters) state->launches.count_call();
  } else if (kind == CallKind::kManagesMemory) {
    note_blind_spot("the program has managed memory, whose migrations a trace does not count");
  } else if (enters) {
    state->launches.enter(call.correlationId, kind == CallKind::kLaunches,
                          state->follows_modules ? kUnknownModule : kFirstWithTheName);
  } else {
    // The driver and the runtime both return zero for success.
    const auto* status = static_cast<const int*>(call.functionReturnValue);
    state->launches.leave(status != nullptr && *status == 0);
  }
}

void CUPTIAPI on_call(void* /*ours*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) return collect_records(false);
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) return note_module_load();
    if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) return on_module_loaded(cupti::module_of(data));
    if (id == CUPTI_CBID_RESOURCE_MODULE_PROFILED)
      return on_module_launched(cupti::module_of(data));
    const auto* resource = static_cast<const CUpti_ResourceData*>(data);
    return on_graph_node(id, *static_cast<const CUpti_GraphData*>(resource->resourceDescriptor));
  }
  const auto& kinds =
      domain == CUPTI_CB_DOMAIN_DRIVER_API ? state->driver_calls : state->runtime_calls;
  on_function(kinds.at(id), id, *static_cast<const CUpti_CallbackData*>(data));
}

template <class Record>
timeline::Span span_of(const Record& record, const char* name) {
  using enum timeline::Activity;
  timeline::Span span{.activity = kTransfer,
                      .start = static_cast<timeline::Time>(record.start),
                      .end = static_cast<timeline::Time>(record.end),
                      .correlation = record.correlationId,
                      .key = key_of(name)};
  if constexpr (requires { record.gridX; }) span.activity = kKernel;
  if constexpr (requires { record.srcKind; }) {
    if (record.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
        record.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)
      span.activity = kPageableCopy;
  }
  return span;
}

void add_other_record(const CUpti_Activity& record) {
  if (record.kind != CUPTI_ACTIVITY_KIND_MEMORY2) return;
  const auto& memory = reinterpret_cast<const CUpti_ActivityMemory3&>(record);
  if (memory.memoryKind != CUPTI_ACTIVITY_MEMORY_KIND_DEVICE) return;
  note_memory(memory.address, memory.bytes,
              memory.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION);
}

template <class Record>
void add_record(const Record& record, const char* name) {
  auto [origin, module, is_awaited] = state->launches.settle(record.correlationId);
  const std::scoped_lock lock(state->mutex);
  state->recorded.launches.at(origin.part) += is_awaited ? 1 : 0;
  if (record.start == 0 || record.end < record.start) {
    ++state->recorded.given_up.at(origin.part);
    return;
  }
  if (const auto node = state->graph_nodes.find(record.graphNodeId);
      node != state->graph_nodes.end())
    origin = {node->second.row, origin.part, node->second.starts_call};
  Work work{name};
  if constexpr (requires { record.gridX; }) {
    const auto extents = [](auto... sizes) { return std::array{static_cast<unsigned>(sizes)...}; };
    work = {name,
            0,
            extents(record.gridX, record.gridY, record.gridZ),
            extents(record.blockX, record.blockY, record.blockZ),
            record.registersPerThread,
            record.staticSharedMemory + record.dynamicSharedMemory,
            module};
    // The launch of a graph shows at most the module of one of its nodes.
    if (record.graphNodeId != 0 && work.module != kFirstWithTheName) work.module = kUnknownModule;
  }
  work.nanoseconds = record.end - record.start;
  state->recorded.devices.insert(static_cast<int>(record.deviceId));
  timeline::Span span = span_of(record, name);
  span.function = ledger().add(origin, work);
  add_span(span);
}

void count_dropped(CUcontext context, uint32_t stream) {
  size_t dropped = 0;
  cupti::call("cuptiActivityGetNumDroppedRecords", context, stream, &dropped);
  const std::scoped_lock lock(state->mutex);
  state->recorded.dropped += dropped;
}

void CUPTIAPI lend_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *buffer = state->spare_buffer.exchange(nullptr);
  if (*buffer == nullptr) *buffer = static_cast<uint8_t*>(std::calloc(kBufferBytes, 1));
  *size = *buffer != nullptr ? kBufferBytes : 0;
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/,
                          size_t used) {
  cupti::drain_buffer(
      buffer, used, [](const auto& record, const char* name) { add_record(record, name); },
      add_other_record);
  count_dropped(context, stream);
}

CallKind kind_of(std::string_view function) {
  const auto has = [&](auto... parts) {
    return ((function.find(parts) != std::string::npos) || ...);
  };
  if (has("llocManaged")) return CallKind::kManagesMemory;
  if (has("LaunchKernel", "LaunchCooperativeKernel", "GraphLaunch")) return CallKind::kLaunches;
  return has("Launch", "Memcpy", "Memset") ? CallKind::kEnqueues : CallKind::kOther;
}

void watch_calls() {
  for (const auto& [domain, kinds] : {std::pair{CUPTI_CB_DOMAIN_DRIVER_API, &state->driver_calls},
                                      {CUPTI_CB_DOMAIN_RUNTIME_API, &state->runtime_calls}}) {
    for (CUpti_CallbackId id = 1; id < kMostFunctions; ++id) {
      const char* name = nullptr;
      if (!cupti::call("cuptiGetCallbackName", domain, id, &name)) continue;
      const std::string plain = timeline::plain_name(name);
      kinds->at(id) = {plain, kind_of(name), timeline::activity_of(plain)};
      // The runtime calls the driver, and a light process needs no names.
      const auto activity = kinds->at(id).activity;
      const bool is_needed =
          domain == CUPTI_CB_DOMAIN_DRIVER_API && activity != timeline::Activity::kCall;
      if (activity && (is_needed || !is_light_process())) watch(domain, id);
    }
  }
  watch(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
  if (!chosen_ranges().empty()) return;
  watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
  watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
}

bool start_records() {
  for (const auto id :
       {CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, CUPTI_CBID_RESOURCE_MODULE_LOADED,
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING})
    watch(CUPTI_CB_DOMAIN_RESOURCE, id);
  uint8_t is_zeroed = 1;
  size_t size = sizeof is_zeroed;
  cupti::call("cuptiActivitySetAttribute", CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size,
              static_cast<void*>(&is_zeroed));
  const auto enable = [](CUpti_ActivityKind kind) {
    return cupti::call("cuptiActivityEnable", kind);
  };
  if (!cupti::call("cuptiActivityRegisterCallbacks", lend_buffer, take_buffer) ||
      !std::ranges::all_of(cupti::kKindsOfWork, enable))
    return false;
  enable(CUPTI_ACTIVITY_KIND_MEMORY2);
  return true;
}

}  // namespace

std::string start_recording(Member& member) {
  const timeline::Time began = steady_now();
  state = new State{Launches(member)};
  cupti::chosen_library = new std::string(find_cupti());
  if (cupti::chosen_library->empty())
    return "there is no CUPTI for this driver: put the toolkit's libcupti.so on LD_LIBRARY_PATH, "
           "that of CUDA 12 for a driver before 580";
  if (!cupti::call("cuptiSubscribe", &state->subscriber, on_call, static_cast<void*>(nullptr)))
    return "another profiler is attached, or CUPTI does not support this driver";
  watch_calls();
  if (!is_light_process() && !start_records()) return "CUPTI cannot record on this card or driver";
  start_wall_clock(began);
  return "";
}

void prepare_buffer() {
  if (state->spare_buffer != nullptr) return;
  void* buffer = std::malloc(kBufferBytes);
  // The compiler would turn memset into calloc, which touches no page.
  if (buffer != nullptr) explicit_bzero(buffer, kBufferBytes);
  state->spare_buffer = static_cast<uint8_t*>(buffer);
}

void collect_records(bool give_up) {
  if (is_light_process()) return;
  cupti::call("cuptiActivityFlushAll", give_up ? uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED} : 0U);
  // With no room for records, there is no buffer to bring the news.
  count_dropped(nullptr, 0);
}

Recorded recorded() {
  const std::scoped_lock lock(state->mutex);
  return state->recorded;
}

// CUPTI gives its records to whoever asked last, and tells nobody.
static void note_other_profiler(const Library& /*library*/,
                                CUpti_BuffersCallbackRequestFunc /*lend*/,
                                CUpti_BuffersCallbackCompleteFunc /*take*/) {
  if (state == nullptr) return;
  const std::scoped_lock lock(state->mutex);
  state->recorded.taken_over = true;
}

// NOLINTBEGIN(readability-identifier-naming)
WARPWATCH_WRAP("libcupti", ("libcupti.so.12", "libcupti.so.13"), cuptiActivityRegisterCallbacks, 2,
               before_call, note_other_profiler)
// NOLINTEND(readability-identifier-naming)

}  // namespace warpwatch::trace
