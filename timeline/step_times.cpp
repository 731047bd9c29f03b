#include "timeline/step_times.h"

#include "support/host_speed.h"

namespace warpwatch::timeline {
namespace {

constexpr size_t kFewestBlocks = 3;
constexpr size_t kMostBlocks = 8192;

}  // namespace

void StepTimes::add(Time step) {
  if (blocks_.size() == kMostBlocks) {
    for (size_t i = 0; i < kMostBlocks; i += 2) {
      blocks_[i / 2] = {blocks_[i].time + blocks_[i + 1].time,
                        blocks_[i].steps + blocks_[i + 1].steps};
    }
    blocks_.resize(kMostBlocks / 2);
    least_time_ = 2 * least_time_;
  }
  if (blocks_.empty() || blocks_.back().time >= least_time_) blocks_.emplace_back();
  blocks_.back().time += step;
  ++blocks_.back().steps;
}

double StepTimes::steady(size_t steps) const {
  const size_t blocks =
      blocks_.size() - (!blocks_.empty() && blocks_.back().time < least_time_ ? 1 : 0);
  if (blocks < kFewestBlocks) return 0;
  std::vector<double> means;
  for (size_t first = 0, end = 0; end < blocks; ++first) {
    Block sum;
    for (end = first; end < blocks && sum.steps < steps; ++end)
      sum = {sum.time + blocks_[end].time, sum.steps + blocks_[end].steps};
    means.push_back(static_cast<double>(sum.time) / static_cast<double>(sum.steps));
  }
  return steady_time(std::move(means));
}

}  // namespace warpwatch::timeline
