#include "command/formats/times_beside.h"

#include "schema/keys.h"
#include "support/summary.h"

namespace warpwatch {
namespace {

double time_beside(const FileRow& row, std::string_view key) {
  const double time = row.number(key).value_or(0);
  if (key == keys::kKernelNs) return time == 0 ? row.number(keys::kCopyNs).value_or(0) : time;
  // Another program's counter of that name means something else.
  return time > 0 && !row.text(keys::kClock).empty() ? time : 0;
}

// The repetitions of a visit ran in one process, one after the other, so they count as one.
Visits fold_visits(const std::vector<const FileRow*>& repetitions, const Measurement& folded) {
  std::vector<Visits> by_visit;
  for (const FileRow* row : repetitions) {
    const double steady = time_beside(*row, keys::kSteadyNs);
    const double reference = time_beside(*row, keys::kReferenceNs);
    if (steady == 0 || reference == 0) continue;
    const auto [times, loops] = row->visits();
    by_visit.resize(std::max(by_visit.size(), times.size()));
    for (size_t i = 0; i < times.size(); ++i) {
      by_visit[i].times.push_back(times[i] * (steady / folded.steady_ns));
      by_visit[i].loops.push_back(loops[i] * (reference / folded.reference_ns));
    }
  }
  Visits means;
  for (const auto& [times, loops] : by_visit) {
    means.times.push_back(geometric_mean(times));
    means.loops.push_back(geometric_mean(loops));
  }
  return means;
}

}  // namespace

void add_times_beside(const std::vector<const FileRow*>& repetitions, Measurement& measurement) {
  const auto times = [&](const char* key) {
    std::vector<double> found;
    for (const FileRow* row : repetitions) {
      if (const double time = time_beside(*row, key); time > 0) found.push_back(time);
    }
    return found;
  };
  measurement.kernel_ns = median(times(keys::kKernelNs));
  measurement.steady_ns = median(times(keys::kSteadyNs));
  measurement.reference_ns = median(times(keys::kReferenceNs));
  // Their median would hide a stall that few repetitions meet.
  measurement.mean_ns = arithmetic_mean(times(keys::kMeanNs));
  measurement.visits = fold_visits(repetitions, measurement);
}

}  // namespace warpwatch
