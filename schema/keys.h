// The JSON that passes between the harness and the command; docs/reference.md says what it means.
#pragma once

#include <array>
#include <utility>

namespace warpwatch {

// Of results, recordings and verdicts. A reader refuses a later one.
constexpr int kFormatVersion = 1;

namespace keys {

// At the top.
constexpr const char* kContext = "context";
constexpr const char* kRows = "benchmarks";
constexpr const char* kFinished = "finished";
constexpr const char* kRecording = "warpwatch_recording";

// In the recording.
constexpr const char* kFormat = "format";
constexpr const char* kProcesses = "processes";

// In a context.
constexpr const char* kDate = "date";
constexpr const char* kExecutable = "executable";
constexpr const char* kResultsFormat = "warpwatch_format";
constexpr const char* kGpuName = "gpu_name";
constexpr const char* kDriverVersion = "driver_version";
constexpr const char* kCudaRuntimeVersion = "cuda_runtime_version";
constexpr const char* kBuildType = "build_type";
constexpr const char* kLibraryBuildType = "library_build_type";
constexpr const char* kL2 = "l2";
constexpr const char* kProfile = "profile";
constexpr const char* kWarnings = "warnings";
constexpr const char* kNoGpuReason = "no_gpu_reason";
constexpr const char* kSmClockMhz = "sm_clock_mhz";
constexpr const char* kThrottling = "throttling";
constexpr const char* kOtherProcesses = "other_processes";
constexpr const char* kTimerOverhead = "timer_overhead_ns";
constexpr const char* kTimerStep = "timer_step_ns";
constexpr const char* kReadBandwidth = "read_bandwidth_bytes_per_second";
constexpr const char* kLibraryVersion = "library_version";
constexpr const char* kHostName = "host_name";
constexpr const char* kGpuIndex = "gpu_index";
constexpr const char* kGpuUuid = "gpu_uuid";
constexpr const char* kCapability = "compute_capability";
constexpr const char* kLoad = "load";
constexpr const char* kCpuModel = "cpu_model";
constexpr const char* kCompiler = "compiler";
constexpr const char* kVersion = "warpwatch_version";
constexpr const char* kArchitectures = "cuda_architectures";
// Nanoseconds for fixed work that no CUDA library or driver has a part in.
constexpr const char* kProbePrefix = "probe_";
constexpr const char* kProbeHostCpu = "probe_host_cpu_ns";
constexpr const char* kProbeHostSystem = "probe_host_system_ns";
constexpr const char* kProbeHostMemory = "probe_host_memory_ns";
constexpr const char* kProbeHostPaging = "probe_host_paging_ns";
constexpr const char* kProbeLink = "probe_link_ns";
constexpr const char* kProbeCardMemory = "probe_card_memory_ns";
constexpr const char* kProbeCardArithmetic = "probe_card_arithmetic_ns";

// In the context of a recorded process.
constexpr const char* kGate = "warpwatch_gate";
constexpr const char* kRound = "warpwatch_round";
constexpr const char* kSubset = "warpwatch_subset";
constexpr const char* kSilence = "warpwatch_silence_seconds";
constexpr const char* kCommit = "commit";
constexpr const char* kCommand = "warpwatch_command";

// The versions that every context has, if only as kNotInUse, each with its title.
constexpr std::array<std::pair<const char*, const char*>, 6> kHeadlines{
    {{kGpuName, "GPU"},
     {kDriverVersion, "driver"},
     {kCudaRuntimeVersion, "CUDA"},
     {"cublas_version", "cuBLAS"},
     {"cudnn_version", "cuDNN"},
     {"cufft_version", "cuFFT"}}};

// In a row, as Google Benchmark has them.
constexpr const char* kName = "name";
constexpr const char* kFamilyIndex = "family_index";
constexpr const char* kInstanceIndex = "per_family_instance_index";
constexpr const char* kRunName = "run_name";
constexpr const char* kRunType = "run_type";
constexpr const char* kRepetitions = "repetitions";
constexpr const char* kRepetitionIndex = "repetition_index";
constexpr const char* kAggregateName = "aggregate_name";
constexpr const char* kAggregateUnit = "aggregate_unit";
constexpr const char* kThreads = "threads";
constexpr const char* kIterations = "iterations";
constexpr const char* kRealTime = "real_time";
constexpr const char* kCpuTime = "cpu_time";
constexpr const char* kTimeUnit = "time_unit";
constexpr const char* kLabel = "label";
constexpr const char* kErrorOccurred = "error_occurred";
constexpr const char* kErrorMessage = "error_message";
constexpr const char* kSkipped = "skipped";
constexpr const char* kSkipMessage = "skip_message";
constexpr const char* kBytesPerSecond = "bytes_per_second";
constexpr const char* kItemsPerSecond = "items_per_second";

// In a row, from warpwatch.
constexpr const char* kProcessIndex = "process_index";
constexpr const char* kNoGpu = "no_gpu";
constexpr const char* kClock = "clock";
constexpr const char* kStop = "stop";
constexpr const char* kKernels = "kernels";
constexpr const char* kTransfers = "transfers";
constexpr const char* kSamples = "samples";
constexpr const char* kSpread = "spread";
constexpr const char* kPrecision = "precision";
constexpr const char* kHeld = "held";
constexpr const char* kThrottledSamples = "throttled_samples";
constexpr const char* kCallsPerSample = "calls_per_sample";
constexpr const char* kFlopsPerSecond = "flops_per_second";
constexpr const char* kRooflineShare = "roofline_share";
constexpr const char* kKernelNs = "kernel_ns";
constexpr const char* kCopyNs = "copy_ns";
constexpr const char* kSpanNs = "span_ns";
constexpr const char* kSteadyNs = "steady_ns";
constexpr const char* kReferenceNs = "reference_ns";
constexpr const char* kVisits = "visits";
constexpr const char* kMeanNs = "mean_ns";
constexpr const char* kOverheadNs = "overhead_ns";
constexpr const char* kCopies = "copies";
constexpr const char* kVerified = "verified";
constexpr const char* kRelativeError = "relative_error";
constexpr const char* kOutputHash = "output_hash";

// In a row from nvbench: before a time's key for its mean, and the device that its name lacks.
constexpr const char* kMeanPrefix = "mean_";
constexpr const char* kDeviceIndex = "device_index";

}  // namespace keys

// Values of keys.
constexpr const char* kNotInUse = "none";
// After a commit that was run with changes.
constexpr const char* kUncommitted = "-dirty";
constexpr const char* kIterationRow = "iteration";
constexpr const char* kAggregateRow = "aggregate";
constexpr const char* kDeviceClock = "device";
constexpr const char* kHostClock = "host";
constexpr const char* kBurst = "burst";
constexpr const char* kSustained = "sustained";
// In a label.
constexpr const char* kUnheldLabel = "unheld";
constexpr const char* kThrottledLabel = "throttled";
constexpr const char* kUnverifiedLabel = "unverified";
constexpr const char* kBelowResolutionLabel = "below resolution";
// The name of a failure outside all benchmarks, and how the message of one that it kept from
// running starts.
constexpr const char* kWholeProgram = "(the program)";
constexpr const char* kNotReached = "not reached: ";

}  // namespace warpwatch
