// Opens the region while an NVTX range of the chosen name is open, in any domain.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "schema/trace.h"
#include "trace/region.h"

namespace warpwatch::trace {
namespace {

// A range's id and a registered string's handle only say whether it has the name.
constexpr nvtxRangeId_t kChosen = 1;
constexpr nvtxRangeId_t kOther = 2;
char chosen_string;
char other_string;

thread_local std::map<nvtxDomainHandle_t, std::vector<nvtxRangeId_t>> open_ranges;

bool is_chosen(const char* name) {
  static const char* const chosen = std::getenv(kTraceRangeVariable);
  return name != nullptr && chosen != nullptr && std::strcmp(name, chosen) == 0;
}

bool is_chosen(const nvtxEventAttributes_t* event) {
  if (event->messageType == NVTX_MESSAGE_TYPE_ASCII) return is_chosen(event->message.ascii);
  return event->messageType == NVTX_MESSAGE_TYPE_REGISTERED &&
         static_cast<void*>(event->message.registered) == &chosen_string;
}

template <class Message>
nvtxRangeId_t start(nvtxDomainHandle_t /*domain*/, const Message* message) {
  if (!is_chosen(message)) return kOther;
  region().enter();
  return kChosen;
}

void end(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t range) {
  if (range == kChosen) region().leave();
}

int push_id(nvtxDomainHandle_t domain, nvtxRangeId_t range) {
  open_ranges[domain].push_back(range);
  return static_cast<int>(open_ranges[domain].size()) - 1;
}

template <class Message>
int push(nvtxDomainHandle_t domain, const Message* message) {
  return push_id(domain, start(domain, message));
}

int pop(nvtxDomainHandle_t domain) {
  auto& ranges = open_ranges[domain];
  if (ranges.empty()) return -1;
  end(domain, ranges.back());
  ranges.pop_back();
  return static_cast<int>(ranges.size());
}

nvtxDomainHandle_t create_domain(const char* name) {
  static std::mutex mutex;
  static auto* const domains = new std::map<std::string, char>();
  const std::scoped_lock lock(mutex);
  return reinterpret_cast<nvtxDomainHandle_t>(&(*domains)[name]);
}

nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, const char* text) {
  return reinterpret_cast<nvtxStringHandle_t>(is_chosen(text) ? &chosen_string : &other_string);
}

}  // namespace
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
      +[](const wchar_t* /*name*/) { return push_id(nullptr, kOther); });
  set(kPlain, NVTX_CBID_CORE_RangePushEx, +[](const Event* event) { return push(nullptr, event); });
  set(kPlain, NVTX_CBID_CORE_RangePop, +[] { return pop(nullptr); });
  constexpr auto kDomains = NVTX_CB_MODULE_CORE2;
  set(kDomains, NVTX_CBID_CORE2_DomainRangeStartEx, start<Event>);
  set(kDomains, NVTX_CBID_CORE2_DomainRangeEnd, end);
  set(kDomains, NVTX_CBID_CORE2_DomainRangePushEx, push<Event>);
  set(kDomains, NVTX_CBID_CORE2_DomainRangePop, pop);
  set(kDomains, NVTX_CBID_CORE2_DomainCreateA, create_domain);
  set(kDomains, NVTX_CBID_CORE2_DomainRegisterStringA, register_string);
  return 1;
}
