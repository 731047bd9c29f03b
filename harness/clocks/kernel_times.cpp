#include "harness/clocks/kernel_times.h"

#include <algorithm>
#include <span>

#include "harness/clocks/hold.h"
#include "harness/clocks/plausibility.h"
#include "support/symbols.h"
#include "warpwatch/sampling.h"

namespace warpwatch {
namespace {

// Copy engines and multiprocessors stamp their records a little differently.
constexpr uint64_t kSlackNanoseconds = 5000;
// In which the records count on current cards.
constexpr double kStep = 32e-9;

using Call = std::span<const Activity>;  // With its marks.

bool is_mark(const Activity& activity) {
  return activity.kernel.name.find(kMarkName) != std::string::npos;
}

bool same_launch(const KernelLaunch& one, const KernelLaunch& other) {
  return one.name == other.name && one.grid == other.grid && one.block == other.block;
}

std::vector<Call> calls_in(const std::vector<Activity>& log) {
  std::vector<Call> calls;
  for (auto first = std::ranges::find_if(log, is_mark); first != log.end();) {
    const auto last = std::find_if(first + 1, log.end(), is_mark);
    if (last == log.end()) break;
    calls.emplace_back(first, last + 1);
    first = std::find_if(last + 1, log.end(), is_mark);
  }
  return calls;
}

// Another stream is fine if it is forked from the timed one and joined to it again.
const Activity* escapee_of(Call call) {
  const auto found = std::ranges::find_if(call, [&](const Activity& each) {
    return each.stream != call.front().stream &&
           (each.start_ns + kSlackNanoseconds < call.front().start_ns ||
            each.end_ns > call.back().end_ns + kSlackNanoseconds);
  });
  return found == call.end() ? nullptr : &*found;
}

double span_of(std::span<const Activity> work) {
  if (work.empty()) return 0;
  const uint64_t first = std::ranges::min_element(work, {}, &Activity::start_ns)->start_ns;
  const uint64_t last = std::ranges::max_element(work, {}, &Activity::end_ns)->end_ns;
  return static_cast<double>(last - first) * 1e-9;
}

double typical(const std::vector<Sample>& samples) { return summarise(samples, kStep, 0).median; }

}  // namespace

std::optional<KernelTimes> kernel_times(std::vector<Activity> log, size_t watched) {
  std::erase_if(
      log, [](const Activity& each) { return each.start_ns == 0 || each.end_ns < each.start_ns; });
  std::ranges::stable_sort(log, {}, &Activity::order);
  const std::vector<Call> calls = calls_in(log);
  if (calls.empty()) return std::nullopt;
  const auto first = std::span(calls).first(std::min(watched, calls.size()));
  if (!first.empty() && std::ranges::all_of(first, escapee_of)) {
    const KernelLaunch& work = escapee_of(first[0])->kernel;
    throw_escaped(work.is_transfer() ? "a copy or a memset" : demangle(work.name));
  }

  std::vector<KernelLaunch> works;
  std::vector<std::vector<Sample>> of_each;
  std::vector<Sample> sums(calls.size());
  std::vector<Sample> copies(calls.size());
  std::vector<Sample> spans(calls.size());
  for (size_t i = 0; i < calls.size(); ++i) {
    const auto between_marks = calls[i].subspan(1, calls[i].size() - 2);
    spans[i].seconds = span_of(between_marks);
    for (const Activity& each : between_marks) {
      const double seconds = static_cast<double>(each.end_ns - each.start_ns) * 1e-9;
      const size_t index =
          std::ranges::find_if(works, std::bind_front(same_launch, std::cref(each.kernel))) -
          works.begin();
      if (index == works.size()) {
        works.push_back(each.kernel);
        of_each.emplace_back(calls.size());
      } else if (i == 0) {
        ++works[index].launches;
        if (each.kernel.is_transfer()) works[index].bytes += each.kernel.bytes;
      }
      of_each[index][i].seconds += seconds;
      (each.kernel.is_transfer() ? copies : sums)[i].seconds += seconds;
    }
  }
  KernelTimes times{typical(sums), typical(copies), typical(spans)};
  for (size_t index = 0; KernelLaunch & work : works) {
    work.name = demangle(work.name);
    work.ns = typical(of_each[index++]) * 1e9;
    (work.is_transfer() ? times.transfers : times.kernels).push_back(work);
  }
  return times;
}

void add_kernel_times(const KernelTimes& times, std::vector<KernelLaunch>& listed) {
  if (listed.empty()) listed = times.kernels;
  for (KernelLaunch& kernel : listed) {
    auto timed =
        std::ranges::find_if(times.kernels, std::bind_front(same_launch, std::cref(kernel)));
    // CUPTI and the driver give some of cuFFT's kernels different names.
    const auto same_shape = [&](const KernelLaunch& other) {
      return other.grid == kernel.grid && other.block == kernel.block;
    };
    if (timed == times.kernels.end() && std::ranges::count_if(times.kernels, same_shape) == 1)
      timed = std::ranges::find_if(times.kernels, same_shape);
    if (timed == times.kernels.end()) continue;
    kernel.ns = timed->ns;
    kernel.shared_bytes = timed->shared_bytes;
    kernel.local_bytes = timed->local_bytes;
    kernel.code_hash = timed->code_hash;
    kernel.instructions = timed->instructions;
  }
}

}  // namespace warpwatch
