#include "support/host_speed.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "support/cores.h"
#include "support/median.h"
#include "support/summary.h"

namespace warpwatch {
namespace {

constexpr double kBlockSeconds = 1e-3;
constexpr int kLoopSteps = 2000;
constexpr size_t kBetterBlocks = 5;
constexpr double kSteadyQuantile = 0.1;
// Steps of the clock's frequency are smaller than this, and a shared core is slower.
constexpr double kSlow = 1.2;
// A call also waits for caches and locks that neighbours use, which the loop does not feel.
constexpr double kSlowCall = 1.04;
constexpr int kCoresToTry = 12;
// A search leaves the caches cold, so one that fails is not repeated at once.
constexpr double kAfterFailedSearch = 10e-3;

// Four independent chains, as one would not feel another thread on the same core. Aligned and never
// inlined, so that its time does not depend on the code around it.
[[gnu::noinline, gnu::aligned(64)]] void run_reference_loop() {
  uint64_t a = 1;
  uint64_t b = 2;
  uint64_t c = 3;
  uint64_t d = 4;
  for (int step = 0; step < kLoopSteps; ++step) {
    a += a >> 3;
    b += b >> 5;
    c += c >> 7;
    d += d >> 9;
    asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
  }
}

double fastest_loop_of_process = 0;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

double time_reference_loop() {
  // The median of three leaves out an interrupt, and the first run's cold cache.
  std::array<double, 3> times{};
  for (double& seconds : times) {
    const double start = seconds_now();
    run_reference_loop();
    seconds = seconds_now() - start;
  }
  std::ranges::sort(times);
  // A coarse clock may not have moved at all.
  return std::max(times[1], 1e-9);
}

double steady_time(std::vector<double> times) {
  std::ranges::sort(times);
  return quantile(times, kSteadyQuantile);
}

TimeAndLoop time_once(const std::function<void()>& work) {
  const double loop_before = time_reference_loop();
  const double start = seconds_now();
  work();
  const double seconds = seconds_now() - start;
  return {seconds, std::sqrt(loop_before * time_reference_loop())};
}

HostSpeedLog::HostSpeedLog()
    : HostSpeedLog({seconds_now, time_reference_loop,
                    [cores = CoreChanger()] { return cores.leave_core(); }},
                   fastest_loop_of_process) {}

HostSpeedLog::HostSpeedLog(Host host, double& fastest_loop)
    : host_(std::move(host)), fastest_loop_(fastest_loop) {
  // One core alone does not show whether it is shared.
  if (fastest_loop_ == 0) {
    fastest_loop_ = host_.time_loop();
    for (int tried = 0; tried < kCoresToTry && host_.leave_core(); ++tried) time_loop();
  }
  loop_before_ = find_fast_core(time_loop());
  block_start_ = host_.now();
}

void HostSpeedLog::add(double seconds) {
  samples_.push_back(seconds);
  ++samples_so_far_;
  const double elapsed = host_.now() - block_start_;
  if (elapsed < kBlockSeconds) return;
  const Block& block = end_block();
  fastest_call_ = std::min(fastest_call_, block.call);
  if (is_slow(std::max(block.loop_before, block.loop_after)) ||
      block.call > kSlowCall * fastest_call_)
    slow_seconds_ += elapsed;
  loop_before_ = find_fast_core(block.loop_after);
  block_start_ = host_.now();
}

HostTimes HostSpeedLog::summarise(size_t count) {
  // The few samples of an unfinished block could be fast by luck, so they count only alone.
  if (count <= samples_.size()) end_block();
  std::vector<Block> blocks = blocks_;
  std::erase_if(blocks,
                [&](const Block& each) { return each.samples_so_far + count <= samples_so_far_; });
  std::ranges::sort(blocks, {}, &Block::call);
  std::vector<double> calls;
  std::vector<double> loops;
  for (const Block& block : std::span(blocks).first(std::min(blocks.size(), kBetterBlocks))) {
    calls.push_back(block.call);
    loops.insert(loops.end(), {block.loop_before, block.loop_after});
  }
  return {.fastest = {calls[0], std::ranges::min(blocks, {}, &Block::loop_before).loop_before},
          .better = {geometric_mean(calls), geometric_mean(loops)}};
}

const HostSpeedLog::Block& HostSpeedLog::end_block() {
  const double loop = time_loop();
  blocks_.push_back({samples_so_far_, median(samples_), loop_before_, loop});
  samples_.clear();
  return blocks_.back();
}

double HostSpeedLog::time_loop() {
  const double loop = host_.time_loop();
  fastest_loop_ = std::min(fastest_loop_, loop);
  return loop;
}

bool HostSpeedLog::is_slow(double loop) const { return loop > kSlow * fastest_loop_; }

// Returns the loop's time on the core where it ends.
double HostSpeedLog::find_fast_core(double loop) {
  if (!is_slow(loop) || host_.now() < next_search_) return loop;
  for (int tried = 0; tried < kCoresToTry && is_slow(loop) && host_.leave_core(); ++tried)
    loop = time_loop();
  if (is_slow(loop)) next_search_ = host_.now() + kAfterFailedSearch;
  return loop;
}

}  // namespace warpwatch
