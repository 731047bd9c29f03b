// Opens the region, and a phase, while an NVTX range of a chosen name is open, in any domain.
#include "trace/nvtx_ranges.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "trace/region.h"
#include "trace/wall_clock.h"

namespace warpwatch::trace {
namespace {

// A range's id only says which of the chosen names it has, counted from the next after this.
constexpr nvtxRangeId_t kOther = 1;

struct Pushed {
  nvtxDomainHandle_t domain;
  nvtxRangeId_t range;
  std::string name;
};

// Freed when it is empty and not when the thread ends, as it may still call CUDA then.
thread_local std::vector<Pushed>* pushed = nullptr;

const char* name_in(const char* name) { return name != nullptr ? name : ""; }

const char* name_in(const nvtxEventAttributes_t* event) {
  if (event->messageType == NVTX_MESSAGE_TYPE_ASCII) return name_in(event->message.ascii);
  if (event->messageType != NVTX_MESSAGE_TYPE_REGISTERED) return "";
  return name_in(reinterpret_cast<const char*>(event->message.registered));
}

template <class Message>
nvtxRangeId_t start(nvtxDomainHandle_t /*domain*/, const Message* message) {
  const auto chosen = std::ranges::find(chosen_ranges(), name_in(message));
  if (chosen == chosen_ranges().end()) return kOther;
  const auto phase = static_cast<uint32_t>(chosen - chosen_ranges().begin());
  if (roster() != nullptr) roster()->ranges_opened |= 1U << phase;
  region().enter();
  open_phase(phase);
  return kOther + 1 + phase;
}

void end(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t range) {
  if (range <= kOther || range - kOther > chosen_ranges().size()) return;
  close_phase(static_cast<uint32_t>(range - kOther - 1));
  region().leave();
}

int depth_in(nvtxDomainHandle_t domain) {
  return pushed == nullptr ? 0
                           : static_cast<int>(std::ranges::count(*pushed, domain, &Pushed::domain));
}

template <class Message>
int push(nvtxDomainHandle_t domain, const Message* message) {
  if (pushed == nullptr) pushed = new std::vector<Pushed>();
  pushed->push_back({domain, start(domain, message), name_in(message)});
  return depth_in(domain) - 1;
}

int pop(nvtxDomainHandle_t domain) {
  if (depth_in(domain) == 0) return -1;
  const auto last = std::ranges::find(pushed->rbegin(), pushed->rend(), domain, &Pushed::domain);
  end(domain, last->range);
  pushed->erase(std::next(last).base());
  if (pushed->empty()) delete std::exchange(pushed, nullptr);
  return depth_in(domain);
}

// A domain's or a string's handle is the one lasting copy of its text.
template <class Handle>
Handle handle_of(const char* text) {
  static std::mutex mutex;
  static auto* const texts = new std::set<std::string>();
  const std::scoped_lock lock(mutex);
  return reinterpret_cast<Handle>(const_cast<char*>(texts->insert(name_in(text)).first->c_str()));
}

nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, const char* text) {
  return handle_of<nvtxStringHandle_t>(text);
}

}  // namespace

std::string innermost_range() { return pushed == nullptr ? "" : pushed->back().name; }

}  // namespace warpwatch::trace

// Each library that uses NVTX calls this once, in the library that NVTX_INJECTION64_PATH names.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  using namespace warpwatch::trace;
  using Event = nvtxEventAttributes_t;
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  const auto set = [&](NvtxCallbackModule module, unsigned index, auto* function) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    if (callbacks->GetModuleFunctionTable(module, &table, &size) != 0 && index < size)
      *table[index] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  constexpr auto kPlain = NVTX_CB_MODULE_CORE;
  set(kPlain, NVTX_CBID_CORE_RangeStartA, +[](const char* name) { return start(nullptr, name); });
  set(
      kPlain, NVTX_CBID_CORE_RangeStartEx,
      +[](const Event* event) { return start(nullptr, event); });
  set(kPlain, NVTX_CBID_CORE_RangeEnd, +[](nvtxRangeId_t range) { end(nullptr, range); });
  set(kPlain, NVTX_CBID_CORE_RangePushA, +[](const char* name) { return push(nullptr, name); });
  set(
      kPlain, NVTX_CBID_CORE_RangePushW,
      +[](const wchar_t* /*name*/) { return push(nullptr, ""); });
  set(kPlain, NVTX_CBID_CORE_RangePushEx, +[](const Event* event) { return push(nullptr, event); });
  set(kPlain, NVTX_CBID_CORE_RangePop, +[] { return pop(nullptr); });
  constexpr auto kDomains = NVTX_CB_MODULE_CORE2;
  set(kDomains, NVTX_CBID_CORE2_DomainRangeStartEx, start<Event>);
  set(kDomains, NVTX_CBID_CORE2_DomainRangeEnd, end);
  set(kDomains, NVTX_CBID_CORE2_DomainRangePushEx, push<Event>);
  set(kDomains, NVTX_CBID_CORE2_DomainRangePop, pop);
  set(kDomains, NVTX_CBID_CORE2_DomainCreateA, handle_of<nvtxDomainHandle_t>);
  set(kDomains, NVTX_CBID_CORE2_DomainRegisterStringA, register_string);
  return 1;
}
