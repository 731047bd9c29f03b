#include "trace/launches.h"

#include <bit>
#include <cstdlib>

#include "trace/region.h"
#include "trace/tracer.h"

namespace warpwatch::trace {
namespace {

// A record arrives with the ten thousand in its buffer, long before this many more calls of CUDA.
constexpr size_t kRememberedCalls = size_t{1} << 21;

struct Slot {
  uint64_t lap : 10;  // How often the correlations have gone round the slots.
  uint64_t row : 27;
  uint64_t part : 2;
  uint64_t is_awaited : 1;
  uint64_t module : 24;
};

thread_local struct {
  int depth = 0;
  bool launches = false;
  uint32_t correlation = 0;
  Slot slot = {};
} current;

// Above zero, so that an empty slot is of no lap.
uint32_t lap_of(uint32_t correlation) { return correlation / kRememberedCalls % 1023 + 1; }

}  // namespace

Launches::Launches(Member& member)
    : member_(member),
      slots_(static_cast<uint64_t*>(std::calloc(kRememberedCalls, sizeof(Slot)))) {}

std::atomic_ref<uint64_t> Launches::slot_of(uint32_t correlation) {
  return std::atomic_ref(slots_[correlation % kRememberedCalls]);
}

void Launches::enter(uint32_t correlation, bool launches, ModuleId module) {
  if (current.depth++ == 0) current.launches = launches;
  const Origin origin = LibraryCall::origin();
  current.correlation = correlation;
  current.slot = {lap_of(correlation), origin.row, origin.part, current.launches ? 1U : 0U};
  set_module(module);
  ++member_.tallies.at(origin.part).calls;
}

void Launches::count_call() { ++member_.tallies.at(region().part()).calls; }

void Launches::leave(bool succeeded) {
  // The call in which the driver started was never entered.
  if (current.depth == 0) return;
  --current.depth;
  if (current.depth == 0 && current.launches && succeeded)
    ++member_.tallies.at(current.slot.part).launches;
}

void Launches::mark_captured() { current.launches = false; }

void Launches::set_module(ModuleId module) {
  if (current.depth == 0) return;
  current.slot.module = module;
  slot_of(current.correlation)
      .store(std::bit_cast<uint64_t>(current.slot), std::memory_order_release);
}

Launch Launches::settle(uint32_t correlation) {
  uint64_t bits = slot_of(correlation);
  auto slot = std::bit_cast<Slot>(bits);
  if (slot.lap != lap_of(correlation)) return {{.part = region().part()}};
  const Launch launch{{static_cast<RowId>(slot.row), static_cast<Part>(slot.part)},
                      static_cast<ModuleId>(slot.module),
                      slot.is_awaited != 0};
  slot.is_awaited = 0;
  slot_of(correlation).compare_exchange_strong(bits, std::bit_cast<uint64_t>(slot));
  return launch;
}

}  // namespace warpwatch::trace
