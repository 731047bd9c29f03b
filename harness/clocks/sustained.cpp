#include "harness/clocks/sustained.h"

#include <algorithm>

#include "harness/clocks/event_rig.h"
#include "support/nvml.h"

namespace warpwatch {
namespace {

constexpr double kWindowSeconds = 0.5;
constexpr double kMeasuredSeconds = 1;
// Between a window and any earlier one, since at its power cap the clock keeps swinging. The card's
// reading of its power lags by a second, so by the time that agrees, the cap has had its effect.
constexpr double kSettledTime = 0.015;
constexpr double kSettledPower = 0.03;

constexpr double kSustainedBatchSeconds = 0.02;
constexpr double kVitalsSeconds = 0.1;
// As for the flush: L2 does not evict strictly in order of age.
constexpr double kCachesPerRotation = 3;
constexpr size_t kMostCopies = 4096;
constexpr double kMostPreparingSeconds = 2;

std::vector<Batch> run_while(const std::function<Batch()>& run_batch,
                             const std::function<bool(size_t)>& more) {
  std::vector<Batch> batches{run_batch()};
  while (more(batches.size())) batches.push_back(run_batch());
  return batches;
}

Batch mean_of(const std::vector<Batch>& batches) {
  const auto count = static_cast<double>(batches.size());
  Batch mean{.vitals = {0, 0, 0}};
  for (const auto& [each, vitals] : batches) {
    mean.each.seconds += each.seconds / count;
    for (const auto field :
         {&Vitals::sm_clock_mhz, &Vitals::power_watts, &Vitals::temperature_celsius})
      mean.vitals.*field += vitals.*field / count;
  }
  return mean;
}

// NaN, for a power that is not known, is never apart.
bool apart(double one, double other, double tolerance) {
  return std::abs(one / other - 1) > tolerance;
}

}  // namespace

SustainedEstimate sample_sustained(const SamplingRule& rule, double most_seconds,
                                   const std::function<Batch()>& run_batch,
                                   const std::function<double()>& now) {
  const auto run_for = [&](double seconds) {
    return run_while(run_batch,
                     [&, end = now() + seconds](size_t /*count*/) { return now() < end; });
  };
  SustainedEstimate found;
  std::vector<Batch> earlier;
  for (const double end = now() + most_seconds;
       rule.exact_samples == 0 && !found.settled && now() < end;) {
    const Batch window = mean_of(run_for(kWindowSeconds));
    found.settled = std::ranges::any_of(earlier, [&](const Batch& other) {
      return !apart(window.each.seconds, other.each.seconds, kSettledTime) &&
             !apart(window.vitals.power_watts, other.vitals.power_watts, kSettledPower);
    });
    earlier.push_back(window);
  }
  const std::vector<Batch> batches =
      rule.exact_samples == 0
          ? run_for(std::max(kMeasuredSeconds, rule.min_seconds))
          : run_while(run_batch, [&](size_t count) { return count < rule.exact_samples; });
  std::vector<Sample> samples(batches.size());
  std::ranges::transform(batches, samples.begin(), &Batch::each);
  const Batch mean = mean_of(batches);
  found.estimate = summarise(samples);
  found.estimate.median = mean.each.seconds;
  if (rule.exact_samples == 0)
    found.estimate.stop = found.settled ? Stop::kPrecision : Stop::kBudget;
  found.vitals = mean.vitals;
  return found;
}

Rotation::Rotation(const Job& job, const std::function<Job()>& another, Gpu& gpu, bool warm_cache)
    : gpu_(gpu), jobs_{job} {
  if (warm_cache || job.bytes == 0) return;
  const auto caches = [&] {
    return static_cast<double>(jobs_.size()) * job.bytes / static_cast<double>(gpu.card().l2_bytes);
  };
  const double end = steady_seconds() + kMostPreparingSeconds;
  try {
    while (caches() < kCachesPerRotation && jobs_.size() < kMostCopies && steady_seconds() < end)
      jobs_.push_back(another());
  } catch (const OutOfMemory&) {
    if (caches() < 1) throw;
  }
  fits_in_l2_ = caches() < 2;
}

Batch Rotation::run_batch() {
  // Hooks stay outside the timing, so with them a batch has each copy once.
  const bool hooks = jobs_[0].before || jobs_[0].after;
  const size_t calls = hooks ? jobs_.size() : batch_calls_;
  for (const Job& job : jobs_) {
    if (job.before) job.before();
  }
  gpu_.rig().record_start();
  const double start = steady_seconds();
  for (size_t i = 0; i < calls; ++i) jobs_[next_++ % jobs_.size()].call();
  const double host_seconds = steady_seconds() - start;
  gpu_.rig().record_stop();
  // Asked while the card is still busy.
  if (start - vitals_read_ > kVitalsSeconds) {
    const Nvml& nvml = gpu_.nvml();
    const auto or_nan = [](const auto& value) { return value ? static_cast<double>(*value) : NAN; };
    vitals_ = {or_nan(nvml.sm_clock_mhz()), or_nan(nvml.power_watts()),
               or_nan(nvml.temperature_celsius())};
    vitals_read_ = start;
  }
  const double seconds = std::max(gpu_.rig().elapsed_seconds(), DeviceClock::kResolution);
  for (const Job& job : jobs_) {
    if (job.after) job.after();
  }
  const auto count = static_cast<double>(calls);
  batch_calls_ =
      std::min(static_cast<size_t>(kSustainedBatchSeconds * count / seconds) + 1, 16 * calls);
  return {{seconds / count, host_seconds / count}, vitals_};
}

void Rotation::run_one(const std::function<void()>& mark) {
  const Job& job = jobs_[next_++ % jobs_.size()];
  if (job.before) job.before();
  mark();
  job.call();
  mark();
  if (job.after) job.after();
}

}  // namespace warpwatch
