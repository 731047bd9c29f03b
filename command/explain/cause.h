// Why a benchmark's time changed, from the kernels, copies and memsets of either side.
#pragma once

#include <functional>

#include "command/compare/judge.h"
#include "command/explain/counters.h"

namespace warpwatch {

// Of a kernel of the base (side 0) or the new side; unknown if its code is not at hand.
using Disassembly = std::function<InstructionMix(size_t side, const KernelLaunch&)>;

// Fills in the cause, the launches, and the kernels that went and came. Call it once the verdict is
// known.
void explain_cause(const Series& base, const Series& changed, const Disassembly& instructions_of,
                   Judged& judged);

// Rewrites what the cause says of the row's suspect, if a counter of it moved with the time.
void explain_counters(const GpuCounters& before, const GpuCounters& after, Judged& judged);

// The autotuned benchmarks of the rows that got slower on another kernel, and lack one's result.
std::vector<std::string> wanted_autotunings(const Comparison& comparison);
// Says of those rows whether autotuning wins the time back, if `run` shows it.
void explain_autotuning(const Run& run, Comparison& comparison);

}  // namespace warpwatch
