// What passes between the command and the library that it loads into a traced program, and the
// names of a trace's rows.
#pragma once

#include <string_view>

namespace warpwatch {

// Each process that uses the card keeps a file of its own in this folder.
constexpr const char* kTraceFolderVariable = "WARPWATCH_TRACE_FOLDER";
constexpr const char* kTraceRosterVariable = "WARPWATCH_TRACE_ROSTER";
constexpr const char* kTraceRangeVariable = "WARPWATCH_TRACE_RANGE";  // One name to a line.
// If it is set, only the calls are timed, and the GPU's work leaves no records.
constexpr const char* kTraceLightVariable = "WARPWATCH_TRACE_LIGHT";
constexpr size_t kMostRanges = 16;

constexpr const char* kTracePrefix = "Trace/";
constexpr const char* kTraceTotal = "Trace/total";
constexpr const char* kTraceKernelPrefix = "Trace/kernel/";

// The names of work that is no kernel.
constexpr const char* kCopyToCard = "[copy to the card]";
constexpr const char* kCopyToHost = "[copy to the host]";
constexpr const char* kCopyWithinCard = "[copy within the card]";
constexpr const char* kCopyBetweenCards = "[copy between cards]";
constexpr const char* kMemset = "[memset]";
// The region of a trace that has none.
constexpr const char* kWholeRun = "the whole run";
constexpr const char* kProfilerRegion = "cudaProfilerStart to Stop";

// Of a library's function, such as [cudnnBackendExecute], for calls that no benchmark describes.
inline bool is_undescribed_call(std::string_view name) {
  return name.starts_with("Trace/kernel/[cu");
}

namespace keys {

// In a row.
constexpr const char* kCalls = "calls";
constexpr const char* kByShape = "kernels_by_shape";  // Otherwise a kernel has one entry for all.
constexpr const char* kCase = "case";                 // The benchmark that replays it.
constexpr const char* kOperator = "operator";  // In a profile, the one that launched most of it.
// In Trace/total: the card's limits.
constexpr const char* kPeakBytes = "peak_bytes_per_second";
constexpr const char* kPeakFp32 = "peak_fp32_flops";
constexpr const char* kPeakFp64 = "peak_fp64_flops";
constexpr const char* kPeakTensor16 = "peak_tensor16_flops";
// In a context.
constexpr const char* kTraceRegion = "trace_region";
constexpr const char* kTraceLostRecords = "trace_lost_records";  // Only if there are any.
// Only in a process's own file.
constexpr const char* kTraceError = "error";
constexpr const char* kTracePart = "part";
constexpr const char* kTraceLoaded = "loaded_libraries";
constexpr const char* kTraceServing = "serving_libraries";
constexpr const char* kTraceMixture = "cublas_mixture";  // Only if there is one.
constexpr const char* kTraceLimits = "limits";
constexpr const char* kTraceLost = "lost";
constexpr const char* kTraceWall = "wall";  // For each range its rows, and when it began and ended.
constexpr const char* kTraceFrom = "from";
constexpr const char* kTraceTo = "to";

}  // namespace keys
}  // namespace warpwatch
