#include "harness/clocks/device_timing.h"

#include <algorithm>

#include "harness/clocks/event_rig.h"
#include "harness/clocks/kernel_times.h"
#include "harness/clocks/placements.h"
#include "harness/clocks/plausibility.h"
#include "harness/clocks/sustained.h"
#include "harness/clocks/timing.h"
#include "harness/device/kernel_list.h"
#include "schema/keys.h"
#include "support/nvml.h"

namespace warpwatch {
namespace {

// CUPTI's pass. In the first calls the stream is held a little longer, so that work on another
// stream shows by starting early.
constexpr size_t kWatchedCalls = 3;
constexpr double kWatchSeconds = 50e-6;
// Up to this time the kernels' own durations can settle a verdict, and so are sampled with care.
constexpr double kShortSeconds = 120e-6;
constexpr size_t kTracedShortCalls = 32;
// From this time on the constant's drift is under a thousandth.
constexpr double kLongSeconds = 300e-6;
// From this time on, one traced call has to do.
constexpr double kVeryLongSeconds = 2e-3;
// Under sustained load, for the card to heat up again after CUPTI has attached.
constexpr double kReheatSeconds = 0.2;

void wait_on_host(double seconds) {
  for (const double end = steady_seconds() + seconds; steady_seconds() < end;) {
  }
}

size_t calls_to_trace(double seconds) {
  if (seconds > kVeryLongSeconds) return 1;
  return seconds > kShortSeconds ? kWatchedCalls : kTracedShortCalls;
}

Sample sample_job(DeviceClock& clock, const Job& job, const std::function<void()>& call) {
  const Sample sample = clock.sample(call, job.before);
  if (job.after) job.after();
  return sample;
}

std::optional<KernelTimes> trace_bursts(const std::vector<Job>& placements, Gpu& gpu,
                                        DeviceClock& clock, size_t calls) {
  const bool held = clock.held();
  EventRig& rig = gpu.rig();
  launch_mark(rig.stream());  // Loads its module, which cannot happen on a held stream.
  rig.synchronize();
  const auto log = gpu.shared<ActivityLog>().record([&] {
    for (size_t i = 0; i < calls; ++i) {
      const Job& job = placements[i * placements.size() / calls];
      sample_job(clock, job, [&] {
        // Unheld, the flush may still be running when the call starts, which would look like an
        // escape.
        if (!clock.held()) rig.synchronize();
        launch_mark(rig.stream());
        job.call();
        launch_mark(rig.stream());
        if (i < kWatchedCalls) wait_on_host(kWatchSeconds);
      });
    }
  });
  if (held) clock.start_job();
  return kernel_times(log, std::min(calls, kWatchedCalls));
}

// Returns what one call takes.
double find_whether_held(const Job& job, DeviceClock& clock) {
  clock.start_job();
  return sample_job(clock, job, job.call).seconds;
}

void add_kernels(const Job& job, Gpu& gpu, const DeviceClock& clock,
                 const std::optional<KernelTimes>& times, Result& result) {
  // A call that cannot be held waits for the card, which a capture does not allow.
  if (job.may_be_captured && (clock.held() || !clock.can_hold())) {
    result.kernels = list_kernels(gpu, job.call);
  }
  if (!times) return;
  add_kernel_times(*times, result.kernels);
  result.transfers = times->transfers;
  result.counters[keys::kKernelNs] = times->seconds * 1e9;
  result.counters[keys::kSpanNs] = times->span_seconds * 1e9;
  if (times->copy_seconds > 0) result.counters[keys::kCopyNs] = times->copy_seconds * 1e9;
}

}  // namespace

Estimate time_in_bursts(const std::vector<Job>& placements, const SampleSource& watch,
                        Session& session, Result& result) {
  const Job& job = placements.front();
  Gpu& gpu = session.gpu();
  DeviceClock& clock = gpu.clock(job.flush.value_or(session.options().flush));
  const double first_seconds = find_whether_held(job, clock);
  clock.await_usual_clock();
  const auto times = trace_bursts(placements, gpu, clock, calls_to_trace(first_seconds));
  if (!clock.held()) gpu.shared<ActivityLog>().detach();
  if (first_seconds < kLongSeconds) clock.calibrate_again();

  const auto count = static_cast<double>(placements.size());
  const SamplingRule rule =
      share_of(session.options().sampling_rule(Clock::kDevice), placements.size());
  std::vector<Estimate> estimates;
  double megahertz = 0;
  for (const Job& each : placements) {
    SampleSource source = clock.source([&] { return sample_job(clock, each, each.call); });
    source.throttled = watch.throttled;
    estimates.push_back(sample_warm(source, rule, session.options().warm_up_seconds / count));
    megahertz += gpu.rig().sm_clock_mhz();
  }
  const Estimate estimate = mean_over(estimates);
  result.counters[keys::kSmClockMhz] = std::round(megahertz / count);
  if (count > 1) result.counters[keys::kCopies] = count;
  if (!clock.held()) result.flags.emplace_back(kUnheldLabel);
  if (std::ranges::min(estimates, {}, &Estimate::median).median <= DeviceClock::kResolution)
    result.flags.emplace_back(kBelowResolutionLabel);
  result.counters[keys::kHeld] = clock.held() ? 1 : 0;
  result.counters[keys::kOverheadNs] = clock.overhead_seconds() * 1e9;
  add_kernels(job, gpu, clock, times, result);
  require_possible_rate(job, gpu.card(), estimate.median);
  return estimate;
}

Estimate time_sustained(const Job& job, const std::function<Job()>& another, Session& session,
                        Result& result) {
  constexpr double kMostSettlingSeconds = 5;
  Gpu& gpu = session.gpu();
  const Options& options = session.options();
  const Flush flush = job.flush.value_or(options.flush);
  DeviceClock& clock = gpu.clock(flush);
  find_whether_held(job, clock);
  auto times =
      trace_bursts({job}, gpu, clock, kWatchedCalls);  // Only a single call shows an escape.
  auto& log = gpu.shared<ActivityLog>();
  log.detach();

  Rotation rotation(job, another, gpu, flush == Flush::kNone);
  for (int i = 0; i < 4; ++i) rotation.run_batch();  // They grow to their length.
  const auto [estimate, vitals, settled] = sample_sustained(
      options.sampling_rule(Clock::kDevice), options.budget_seconds.value_or(kMostSettlingSeconds),
      [&] { return rotation.run_batch(); });
  if (!settled) result.flags.emplace_back("unsettled");
  if (job.before || job.after) result.flags.emplace_back("paused for hooks");
  if (rotation.fits_in_l2()) result.flags.emplace_back("within L2");
  if (!gpu.nvml().throttling().value_or("").empty()) result.flags.emplace_back("throttled");
  result.counters.insert({{keys::kCopies, rotation.copies()},
                          {keys::kSmClockMhz, vitals.sm_clock_mhz},
                          {"power_watts", vitals.power_watts},
                          {"temperature_celsius", vitals.temperature_celsius},
                          {"energy_joules", vitals.power_watts * estimate.median}});
  std::erase_if(result.counters, [](const auto& counter) { return std::isnan(counter.second); });

  times = kernel_times(log.record([&] {
    for (const double end = steady_seconds() + (settled ? kReheatSeconds : 0);
         steady_seconds() < end;)
      rotation.run_batch();
    for (size_t i = 0; i < calls_to_trace(estimate.median); ++i)
      rotation.run_one([&] { launch_mark(gpu.rig().stream()); });
  }),
                       0);
  add_kernels(job, gpu, clock, times, result);
  require_possible_rate(job, gpu.card(), estimate.median);
  return estimate;
}

}  // namespace warpwatch
