#include "trace/activity.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <unordered_map>

#include "schema/trace.h"
#include "support/cupti.h"
#include "trace/libraries.h"
#include "trace/tracer.h"

namespace warpwatch::trace {
namespace {

constexpr size_t kBufferBytes = size_t{2} << 20;
// A record arrives within a second of its launch, long before this many more calls of CUDA.
constexpr size_t kRememberedCalls = size_t{1} << 22;
// Above the number of any function of the driver or the runtime.
constexpr CUpti_CallbackId kMostFunctions = 2000;

struct Launch {
  uint32_t correlation;
  RowId row : 31;
  uint32_t in_region : 1;
};

struct State {
  // By correlation. Its pages are touched only as it fills.
  uint64_t* launches = static_cast<uint64_t*>(std::calloc(kRememberedCalls, sizeof(Launch)));
  std::mutex mutex;
  std::unordered_map<uint64_t, Origin> graph_nodes;  // Those that a library call became.
  Recorded recorded;
};

// Set once CUPTI has started, and never freed.
State* state = nullptr;

std::atomic_ref<uint64_t> slot_of(uint32_t correlation) {
  return std::atomic_ref(state->launches[correlation % kRememberedCalls]);
}

uint64_t id_of(CUgraphNode node) {
  uint64_t id = 0;
  cupti::call("cuptiGetGraphNodeId", node, &id);
  return id;
}

void on_graph_node(CUpti_CallbackId id, const CUpti_GraphData& graph) {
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

void CUPTIAPI on_call(void* /*ours*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) return collect_records(false);
    if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
      const auto& image = cupti::module_of(data);
      if (image.pCubin != nullptr) ledger().add_module({image.pCubin, image.cubinSize});
      return;
    }
    const auto* resource = static_cast<const CUpti_ResourceData*>(data);
    return on_graph_node(id, *static_cast<const CUpti_GraphData*>(resource->resourceDescriptor));
  }
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (call.callbackSite != CUPTI_API_ENTER) return;
  const bool of_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if (of_driver && id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart) {
    if (!region().is_open()) region().enter();
  } else if (of_driver && id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop) {
    region().leave();
  } else {
    const Origin origin = LibraryCall::origin();
    slot_of(call.correlationId)
        .store(std::bit_cast<uint64_t>(
            Launch{call.correlationId, origin.row, origin.in_region ? 1U : 0U}));
  }
}

template <class Record>
void add_record(const Record& record, const char* name) {
  const auto launch = std::bit_cast<Launch>(slot_of(record.correlationId).load());
  Origin origin{.in_region = region().is_open()};
  if (launch.correlation == record.correlationId) origin = {launch.row, launch.in_region != 0};
  const std::scoped_lock lock(state->mutex);
  if (record.start == 0 || record.end < record.start) {
    state->recorded.lost += origin.in_region || !region().was_seen() ? 1 : 0;
    return;
  }
  if (const auto node = state->graph_nodes.find(record.graphNodeId);
      node != state->graph_nodes.end())
    origin = {node->second.row, origin.in_region, node->second.starts_call};
  Work work{name};
  if constexpr (requires { record.gridX; }) {
    const auto extents = [](auto... sizes) { return std::array{static_cast<unsigned>(sizes)...}; };
    work = {name,
            0,
            extents(record.gridX, record.gridY, record.gridZ),
            extents(record.blockX, record.blockY, record.blockZ),
            record.registersPerThread,
            record.staticSharedMemory + record.dynamicSharedMemory};
  }
  work.nanoseconds = record.end - record.start;
  state->recorded.devices.insert(static_cast<int>(record.deviceId));
  ledger().add(origin, work);
}

void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/,
                          size_t used) {
  cupti::drain_buffer(buffer, used,
                      [](const auto& record, const char* name) { add_record(record, name); });
  size_t dropped = 0;
  cupti::call("cuptiActivityGetNumDroppedRecords", context, stream, &dropped);
  const std::scoped_lock lock(state->mutex);
  state->recorded.lost += dropped;
}

bool enqueues_work(std::string_view function) {
  return std::ranges::any_of(std::array{"Launch", "Memcpy", "Memset"}, [&](const char* part) {
    return function.find(part) != std::string_view::npos;
  });
}

// Only these calls are watched. Records of all of CUDA's calls would cost the host far more.
void watch_calls(CUpti_SubscriberHandle subscriber) {
  const auto watch = [&](CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    cupti::call("cuptiEnableCallback", 1U, subscriber, domain, id);
  };
  for (const auto domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) {
    for (CUpti_CallbackId id = 1; id < kMostFunctions; ++id) {
      const char* name = nullptr;
      if (cupti::call("cuptiGetCallbackName", domain, id, &name) && enqueues_work(name))
        watch(domain, id);
    }
  }
  for (const auto id :
       {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
        CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING})
    watch(CUPTI_CB_DOMAIN_RESOURCE, id);
  if (std::getenv(kTraceRangeVariable) != nullptr) return;
  watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
  watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
}

}  // namespace

std::string start_recording() {
  state = new State();
  if (!cupti::is_installed())
    return fmt::format("there is no CUPTI: put the toolkit's libcupti.so.{} on LD_LIBRARY_PATH",
                       CUDA_VERSION / 1000);
  CUpti_SubscriberHandle subscriber = nullptr;
  if (!cupti::call("cuptiSubscribe", &subscriber, on_call, static_cast<void*>(nullptr)))
    return "another profiler is attached, or CUPTI does not support this driver";
  watch_calls(subscriber);
  const bool started = cupti::call("cuptiActivityRegisterCallbacks",
                                   cupti::lend_buffer<kBufferBytes>, take_buffer) &&
                       std::ranges::all_of(cupti::kKindsOfWork, [](CUpti_ActivityKind kind) {
                         return cupti::call("cuptiActivityEnable", kind);
                       });
  return started ? "" : "CUPTI cannot record on this card or driver";
}

void collect_records(bool at_end) {
  cupti::call("cuptiActivityFlushAll", at_end ? uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED} : 0U);
}

Recorded recorded() {
  const std::scoped_lock lock(state->mutex);
  return state->recorded;
}

}  // namespace warpwatch::trace

// CUPTI gives its records to whoever asked last, and tells nobody.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc lend,
                                                      CUpti_BuffersCallbackCompleteFunc take) {
  using warpwatch::trace::state;
  if (state != nullptr) {
    const std::scoped_lock lock(state->mutex);
    state->recorded.taken_over = true;
  }
  return WARPWATCH_REAL("libcupti.so", cuptiActivityRegisterCallbacks)(lend, take);
}
