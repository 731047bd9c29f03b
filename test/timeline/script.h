// A program on a made-up GPU, which writes down its spans. Times are in microseconds.
#pragma once

#include <algorithm>
#include <random>

#include "timeline/timeline.h"

namespace warpwatch::timeline {

class Script {
 public:
  static constexpr Time kMicrosecond = 1000;
  static constexpr Time kToLaunch = 5;

  void spend(Time time) { now += time * kMicrosecond; }

  void call(Activity activity, const char* function, Time time) {
    spans.push_back({activity, now, now + time * kMicrosecond, function, ++correlation_});
    spend(time);
  }

  // `gap` is how long the GPU takes to start work that is queued.
  void launch(uint32_t kernel, Time time, size_t stream = 0, Time gap = 0) {
    call(Activity::kLaunch, "cudaLaunchKernel", kToLaunch);
    const Time start = std::max(now, ends_.at(stream)) + gap * kMicrosecond;
    ends_.at(stream) = start + time * kMicrosecond;
    spans.push_back({Activity::kKernel, start, ends_.at(stream), "", correlation_, kernel});
  }

  void wait() { call(Activity::kWait, "cudaDeviceSynchronize", (all_done() - now) / kMicrosecond); }
  void open(uint32_t phase = 0) { spans.push_back({Activity::kOpen, now, now, "", 0, phase}); }
  void close(uint32_t phase = 0) { spans.push_back({Activity::kClose, now, now, "", 0, phase}); }
  [[nodiscard]] Time all_done() const { return std::max(now, std::ranges::max(ends_)); }

  [[nodiscard]] std::map<uint32_t, PhaseSummary> phases(size_t most = Timeline::kMostSpans) const {
    Timeline timeline(0, most);
    for (const Span& span : spans) timeline.add(span);
    return std::move(timeline).finish(
        [](uint16_t origin) { return "origin " + std::to_string(origin); });
  }
  [[nodiscard]] Wall wall(size_t most = Timeline::kMostSpans) const {
    return phases(most).at(0).wall;
  }

  Time now = 0;
  std::vector<Span> spans;

 private:
  uint32_t correlation_ = 0;
  std::array<Time, 3> ends_ = {};
};

}  // namespace warpwatch::timeline
