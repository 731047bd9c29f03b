// Why a benchmark's time changed, from the kernels, copies and memsets of either side.
#pragma once

#include <functional>
#include <optional>

#include "command/compare/judge.h"

namespace warpwatch {

// Of a kernel of the base (side 0) or the new side; empty if its code is not at hand.
using Disassembly = std::function<std::optional<AccessWidths>(size_t side, const KernelLaunch&)>;

// Fills in the cause, the launches, and the kernels that went and came. Call it once the verdict is
// known.
void explain_cause(const Series& base, const Series& changed, const Disassembly& widths_in,
                   Judged& judged);

// The autotuned benchmarks of the rows that got slower on another kernel, and lack one's result.
std::vector<std::string> wanted_autotunings(const Comparison& comparison);
// Says of those rows whether autotuning wins the time back, if `run` shows it.
void explain_autotuning(const Run& run, Comparison& comparison);

}  // namespace warpwatch
