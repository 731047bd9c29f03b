// What is known of a call of CUDA as it is made, kept until its records arrive.
#pragma once

#include "trace/ledger.h"

namespace warpwatch::trace {

struct Launch {
  Origin origin;
  ModuleId module = kUnknownModule;
  bool is_awaited = false;  // It was counted as a launch, and has had no record yet.
};

// Counts calls and launches in a member of the roster. A call of the runtime makes others of the
// driver, and is one launch with them. Every method but `settle` is about the calling thread's
// call.
class Launches {
 public:
  explicit Launches(Member& member);

  // A call `launches` if it runs a kernel or a graph.
  void enter(uint32_t correlation, bool launches, ModuleId module);
  void leave(bool succeeded);
  // In place of those two, where no record will come.
  void count_call();
  static void mark_captured();
  void set_module(ModuleId module);

  // For each record. A graph's launch has many, and is awaited only by the first.
  Launch settle(uint32_t correlation);

 private:
  std::atomic_ref<uint64_t> slot_of(uint32_t correlation);

  Member& member_;
  // By correlation, and never freed. Its pages are touched only as it fills.
  uint64_t* slots_;
};

}  // namespace warpwatch::trace
