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
std::vector<double> fold_visits(const std::vector<const FileRow*>& repetitions,
                                std::vector<double> Visits::* ratios, const char* over,
                                double folded) {
  std::vector<std::vector<double>> by_visit;
  for (const FileRow* row : repetitions) {
    const double time = time_beside(*row, over);
    if (time == 0) continue;
    const std::vector<double> found = row->visits().*ratios;
    by_visit.resize(std::max(by_visit.size(), found.size()));
    for (size_t i = 0; i < found.size(); ++i) by_visit[i].push_back(found[i] * (time / folded));
  }
  std::vector<double> means(by_visit.size());
  std::ranges::transform(by_visit, means.begin(), geometric_mean);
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
  Visits visits{
      fold_visits(repetitions, &Visits::times, keys::kSteadyNs, measurement.steady_ns),
      fold_visits(repetitions, &Visits::loops, keys::kReferenceNs, measurement.reference_ns)};
  if (visits.times.size() == visits.loops.size()) measurement.visits = std::move(visits);
}

}  // namespace warpwatch
