#include "trace/activity.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <unordered_map>

#include "schema/trace.h"
#include "support/cupti.h"
#include "trace/libraries.h"
#include "trace/region.h"
#include "trace/tracer.h"

namespace warpwatch::trace {
namespace {

constexpr size_t kBufferBytes = size_t{2} << 20;
// A record arrives within a second of its launch, long before this many more calls of CUDA.
constexpr size_t kRememberedCalls = size_t{1} << 22;
// Above the number of any function of the driver or the runtime.
constexpr CUpti_CallbackId kMostFunctions = 2000;

enum class CallKind : uint8_t { kOther, kEnqueues, kLaunches };

// What is known of a call until its records arrive.
struct Launch {
  uint64_t lap : 10;  // The correlation's bits above those of its slot.
  uint64_t row : 27;
  uint64_t part : 2;
  uint64_t is_awaited : 1;  // It counts as a launch, and has no record yet.
  uint64_t module : 24;
};

struct State {
  Member& member;
  // By correlation. Its pages are touched only as it fills.
  uint64_t* launches = static_cast<uint64_t*>(std::calloc(kRememberedCalls, sizeof(Launch)));
  std::array<CallKind, kMostFunctions> driver_calls = {}, runtime_calls = {};
  std::mutex mutex;
  std::unordered_map<uint64_t, Origin> graph_nodes;  // Those that a library call became.
  Recorded recorded;
};

// Set once CUPTI has started, and never freed.
State* state = nullptr;

// The call of CUDA that this thread is in. One of the runtime makes others of the driver.
thread_local struct {
  int depth = 0;
  bool launches = false;
  uint32_t correlation = 0;
  Launch launch = {};
} current;

std::atomic_ref<uint64_t> slot_of(uint32_t correlation) {
  return std::atomic_ref(state->launches[correlation % kRememberedCalls]);
}

// Above zero, so that an empty slot is of no lap.
uint32_t lap_of(uint32_t correlation) { return correlation / kRememberedCalls % 1023 + 1; }

void remember_call() { slot_of(current.correlation) = std::bit_cast<uint64_t>(current.launch); }

uint64_t id_of(CUgraphNode node) {
  uint64_t id = 0;
  cupti::call("cuptiGetGraphNodeId", node, &id);
  return id;
}

void on_graph_node(CUpti_CallbackId id, const CUpti_GraphData& graph) {
  current.launches = false;  // It was captured, and does not run now.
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

void enter_call(CallKind kind, uint32_t correlation) {
  if (current.depth++ == 0) current.launches = kind == CallKind::kLaunches;
  const Origin origin = LibraryCall::origin();
  current.correlation = correlation;
  current.launch = {lap_of(correlation), origin.row, origin.part, current.launches ? 1U : 0U};
  remember_call();
  ++state->member.tallies.at(origin.part).calls;
}

// The driver and the runtime both return zero for success.
void leave_call(const void* status) {
  // The call in which the driver started has no entry.
  if (current.depth == 0 || --current.depth > 0) return;
  if (current.launches && status != nullptr && *static_cast<const int*>(status) == 0)
    ++state->member.tallies.at(current.launch.part).launches;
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
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  const CallKind kind =
      (domain == CUPTI_CB_DOMAIN_DRIVER_API ? state->driver_calls : state->runtime_calls).at(id);
  if (kind != CallKind::kOther)
    return enters ? enter_call(kind, call.correlationId) : leave_call(call.functionReturnValue);
  if (!enters) return;
  if (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop) return region().leave();
  if (!region().is_open()) region().enter();
}

// A graph's launch has many records, of which the first settles it.
Launch settle_launch(uint32_t correlation) {
  uint64_t bits = slot_of(correlation);
  const auto launch = std::bit_cast<Launch>(bits);
  if (launch.lap != lap_of(correlation)) return {.part = region().part()};
  Launch settled = launch;
  settled.is_awaited = 0;
  slot_of(correlation).compare_exchange_strong(bits, std::bit_cast<uint64_t>(settled));
  return launch;
}

template <class Record>
void add_record(const Record& record, const char* name) {
  const Launch launch = settle_launch(record.correlationId);
  Origin origin{static_cast<RowId>(launch.row), static_cast<Part>(launch.part)};
  const std::scoped_lock lock(state->mutex);
  state->recorded.launches.at(origin.part) += launch.is_awaited;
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
            record.staticSharedMemory + record.dynamicSharedMemory};
  }
  work.nanoseconds = record.end - record.start;
  state->recorded.devices.insert(static_cast<int>(record.deviceId));
  ledger().add(origin, work);
}

void count_dropped(CUcontext context, uint32_t stream) {
  size_t dropped = 0;
  cupti::call("cuptiActivityGetNumDroppedRecords", context, stream, &dropped);
  const std::scoped_lock lock(state->mutex);
  state->recorded.dropped += dropped;
}

void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/,
                          size_t used) {
  cupti::drain_buffer(buffer, used,
                      [](const auto& record, const char* name) { add_record(record, name); });
  count_dropped(context, stream);
}

CallKind kind_of(std::string_view function) {
  const auto has = [&](auto... parts) {
    return ((function.find(parts) != std::string::npos) || ...);
  };
  if (has("LaunchKernel", "LaunchCooperativeKernel", "GraphLaunch")) return CallKind::kLaunches;
  return has("Launch", "Memcpy", "Memset") ? CallKind::kEnqueues : CallKind::kOther;
}

// Only these calls are watched. Records of all of CUDA's calls would cost the host far more.
void watch_calls(CUpti_SubscriberHandle subscriber) {
  const auto watch = [&](CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    cupti::call("cuptiEnableCallback", 1U, subscriber, domain, id);
  };
  for (const auto& [domain, kinds] : {std::pair{CUPTI_CB_DOMAIN_DRIVER_API, &state->driver_calls},
                                      {CUPTI_CB_DOMAIN_RUNTIME_API, &state->runtime_calls}}) {
    for (CUpti_CallbackId id = 1; id < kMostFunctions; ++id) {
      const char* name = nullptr;
      if (cupti::call("cuptiGetCallbackName", domain, id, &name)) kinds->at(id) = kind_of(name);
      if (kinds->at(id) != CallKind::kOther) watch(domain, id);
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

std::string start_recording(Member& member) {
  state = new State{member};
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

void collect_records(bool give_up) {
  cupti::call("cuptiActivityFlushAll", give_up ? uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED} : 0U);
  // With no room for records, there is no buffer to bring the news.
  count_dropped(nullptr, 0);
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
