#include "harness/clocks/timing.h"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <span>

#include "harness/clocks/device_timing.h"
#include "harness/clocks/event_rig.h"
#include "harness/clocks/placements.h"
#include "harness/clocks/visits.h"
#include "harness/device/activity.h"
#include "schema/keys.h"
#include "support/host_speed.h"
#include "support/nvml.h"

namespace warpwatch {
namespace {

// Reading the host clock takes tens of nanoseconds, so short calls are timed this many at once.
constexpr double kShortCallSeconds = 1e-6;
constexpr double kBatchSeconds = 20e-6;
constexpr double kHostResolution = 1e-12;
// At which the default budget is spent.
constexpr double kRateWhileSlow = 0.3;

class NvtxRange {
 public:
  explicit NvtxRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange() { nvtxRangePop(); }
};

void run_if_set(const std::function<void()>& step) {
  if (step) step();
}

Sample sample_host(const Job& job, size_t batch) {
  run_if_set(job.before);
  const double start = steady_seconds();
  for (size_t i = 0; i < batch; ++i) job.call();
  const double seconds =
      std::max((steady_seconds() - start) / static_cast<double>(batch), kHostResolution);
  run_if_set(job.after);
  return {seconds, seconds};
}

size_t choose_batch(const Job& job) {
  if (job.before || job.after) return 1;
  double seconds = sample_host(job, 1).seconds;
  // One reading of a short call is mostly the clock and the caches.
  if (seconds < kBatchSeconds) seconds = sample_host(job, 16).seconds;
  return seconds < kShortCallSeconds ? static_cast<size_t>(kBatchSeconds / std::max(seconds, 1e-9))
                                     : 1;
}

void add_host_times(const Estimate& estimate, Result& result) {
  // A job's own sample_processes need not give them.
  if (estimate.steady == 0) return;
  result.counters[keys::kSteadyNs] = estimate.steady * 1e9;
  result.counters[keys::kMeanNs] = estimate.mean * 1e9;
  if (estimate.reference == 0) return;
  result.counters[keys::kReferenceNs] = estimate.reference * 1e9;
  for (const auto& [seconds, reference] : estimate.visits)
    result.visits.emplace_back(seconds / estimate.steady, reference / estimate.reference);
}

// For a time that follows the host.
Estimate sample_on_fast_core(SampleSource source, const Case& benchmark_case,
                             const Options& options, Result& result) {
  HostSpeedLog log;
  source.take = [&log, take = source.take] {
    const Sample sample = take();
    log.add(sample.seconds);
    return sample;
  };
  if (!options.budget_seconds)
    source.now = [&] { return steady_seconds() - (1 - kRateWhileSlow) * log.slow_seconds(); };
  const SamplingRule rule = share_of(options.sampling_rule(benchmark_case.clock()),
                                     visits_twice(benchmark_case, options) ? 2 : 1);
  Estimate estimate = sample_warm(source, rule, options.warm_up_seconds);
  const auto [fastest, better] = log.summarise(estimate.samples);
  estimate.steady = fastest.time;
  estimate.reference = fastest.reference;
  estimate.visits = {{better.time, better.reference}};
  add_host_times(estimate, result);
  return estimate;
}

SampleSource on_host(const Job& job, SampleSource source, const Options& options, Result& result) {
  const size_t batch = options.exact_samples == 1 ? 1 : choose_batch(job);
  if (batch > 1) result.counters[keys::kCallsPerSample] = static_cast<double>(batch);
  source.take = [&job, batch] { return sample_host(job, batch); };
  return source;
}

SampleSource with_plain_events(const Job& job, SampleSource source, Session& session) {
  source.take = [&] {
    run_if_set(job.before);
    const Sample sample = sample_plain_events(session.gpu().rig(), job.call);
    run_if_set(job.after);
    return sample;
  };
  return source;
}

Estimate time_processes(const Job& job, const Options& options, Result& result) {
  const Estimate estimate = job.sample_processes(options.sampling_rule(Clock::kProcess));
  add_host_times(estimate, result);
  return estimate;
}

std::vector<Job> placed(const Job& job, const std::function<Job()>& another,
                        const Case& benchmark_case, const Session& session) {
  const Variant& variant = *benchmark_case.variant;
  const bool once =
      variant.autotuned || variant.prepared_once || session.options().exact_samples != 0;
  std::vector<Job> jobs = place(job, another, once ? 1 : benchmark_case.family->placements);
  for (Job& copy : std::span(jobs).subspan(1)) {
    copy.verify = {};
    call_once(copy, benchmark_case);
  }
  return jobs;
}

void add_estimate(const Estimate& estimate, Result& result) {
  constexpr std::array kStops{"precision", "budget", "count"};
  result.seconds = estimate.median;
  result.host_seconds = estimate.host_median;
  result.stop = kStops.at(static_cast<size_t>(estimate.stop));
  result.counters[keys::kSamples] = static_cast<double>(estimate.samples);
  result.counters[keys::kSpread] = estimate.spread;
  result.counters[keys::kPrecision] = estimate.precision;
  result.counters[keys::kThrottledSamples] = static_cast<double>(estimate.throttled_samples);
  if (estimate.throttled_samples > 0) result.flags.emplace_back("throttled");
}

void add_rates(const Job& job, Result& result) {
  if (job.flops > 0) result.counters[keys::kFlopsPerSecond] = job.flops / result.seconds;
  if (job.bytes > 0) result.counters[keys::kBytesPerSecond] = job.bytes / result.seconds;
  if (job.items > 0) result.counters[keys::kItemsPerSecond] = job.items / result.seconds;
}

void add_roofline(const Job& job, Gpu& gpu, Result& result) {
  if (!job.arithmetic) return;
  const double floor_seconds = std::max(job.flops / peak_flops(gpu.card(), *job.arithmetic),
                                        job.bytes / gpu.read_bandwidth());
  if (floor_seconds > 0) result.counters[keys::kRooflineShare] = floor_seconds / result.seconds;
}

}  // namespace

Estimate sample_warm(const SampleSource& source, const SamplingRule& rule, double warm_up_seconds) {
  const double start = steady_seconds();
  while (steady_seconds() - start < warm_up_seconds) source.take();
  return sample_until(rule, source);
}

Result time_job(const Job& job, const std::function<Job()>& another, const Case& benchmark_case,
                Session& session) {
  const Variant& variant = *benchmark_case.variant;
  const Clock clock = benchmark_case.clock();
  SampleSource source;
  const bool uses_this_context = variant.needs_gpu && clock != Clock::kProcess;
  if (uses_this_context && clock != Clock::kDevice) session.gpu().shared<ActivityLog>().detach();
  if (variant.needs_gpu) {
    source.throttled = [&] { return !session.gpu().nvml().throttling().value_or("").empty(); };
  }
  Result result;
  switch (clock) {
    case Clock::kDevice:
      result.clock = kDeviceClock;
      result.load = session.options().sustained ? kSustained : kBurst;
      add_estimate(session.options().sustained
                       ? time_sustained(job, another, session, result)
                       : time_in_bursts(placed(job, another, benchmark_case, session), source,
                                        session, result),
                   result);
      add_roofline(job, session.gpu(), result);
      break;
    case Clock::kPlainEvents:
      result.clock = "events";
      add_estimate(sample_on_fast_core(with_plain_events(job, source, session), benchmark_case,
                                       session.options(), result),
                   result);
      break;
    case Clock::kHost:
      result.clock = kHostClock;
      add_estimate(sample_on_fast_core(on_host(job, source, session.options(), result),
                                       benchmark_case, session.options(), result),
                   result);
      break;
    case Clock::kProcess:
      result.clock = "process";
      add_estimate(time_processes(job, session.options(), result), result);
      break;
  }
  add_rates(job, result);
  result.counters.insert(job.counters.begin(), job.counters.end());
  return result;
}

FirstCall call_once(const Job& job, const Case& benchmark_case) {
  const auto wait = [&] {
    if (!benchmark_case.variant->needs_gpu) return;
    check(cudaGetLastError(), "a kernel launch");
    WARPWATCH_CHECK(cudaDeviceSynchronize());
  };
  run_if_set(job.before);
  wait();
  double start = 0;
  double end = 0;
  {
    const NvtxRange range(benchmark_case.base_name());
    start = steady_seconds();
    job.call();
    wait();
    end = steady_seconds();
  }
  const double reference = time_reference_loop();
  take_output_notes();
  run_if_set(job.verify);
  FirstCall first{std::max(end - start, kHostResolution), end, reference, take_output_notes()};
  run_if_set(job.after);
  return first;
}

}  // namespace warpwatch
