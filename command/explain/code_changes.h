// How two builds of a kernel differ, in a programmer's words.
#pragma once

#include <string>
#include <vector>

#include "schema/kernel_launch.h"

namespace warpwatch {

// What a change spends more of, by which counters can weigh it.
enum class Resource : uint8_t {
  kAny,  // It matters whatever they say.
  kLocalMemory,
  kFp64,
  kRequests,
  kArithmetic,
  kAtomics,
  kBarriers,
  kFences,
  kSleep,
  kLatency,
  kInstructions,
};

struct CodeChange {
  std::string text;
  Resource resource = Resource::kAny;
  bool costs = true;                   // It is likelier to slow the kernel than to speed it up.
  const char* certain_loss = nullptr;  // Its stable code, if it nearly always does.
  bool is_size = false;                // It is only that of the count of all its instructions.
};

// Those that usually matter most come first.
std::vector<CodeChange> code_changes(const KernelLaunch& before, const KernelLaunch& after);

// Empty if they are the same, or unknown.
std::string shared_memory_change(const KernelLaunch& before, const KernelLaunch& after);
std::string register_change(const KernelLaunch& before, const KernelLaunch& after);
std::string launch_change(const KernelLaunch& before, const KernelLaunch& after);
// As "<<<8x1x1, 256x1x1>>>", in quotes.
std::string sizes_of(const KernelLaunch& kernel);

// Without its return type and its parameters.
std::string bare_name(const KernelLaunch& kernel);

}  // namespace warpwatch
