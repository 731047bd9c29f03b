#include "command/fleet/common_change.h"

#include "command/explain/explain.h"
#include "schema/trace.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

// More would narrow the intervals little, and each has to be read again.
constexpr size_t kMostCards = 16;
// With fewer, it is warier than a history, which can see whether a time comes back.
constexpr size_t kEnoughProcesses = 5;
constexpr double kWarinessOfFew = 1.45;
constexpr double kWarinessOfEnough = 0.4;

// As if of one card. Each process pairs with that of the same place on the other side.
void append(std::vector<Process> processes, bool is_alone, size_t pairs, Run& side) {
  if (!is_alone) processes.resize(pairs);
  for (Process& process : processes) {
    // Hosts may keep one program in different places.
    if (!is_alone) process.context.erase(keys::kExecutable);
    for (const char* key :
         {keys::kGpuUuid, keys::kGpuIndex, keys::kHostName, keys::kGate, keys::kSubset})
      process.context.erase(key);
    process.context[keys::kRound] = std::to_string(side.processes.size());
    process.mark_round();
    side.processes.push_back(std::move(process));
  }
}

}  // namespace

std::optional<CommonChange> common_change(const std::vector<Peer>& all,
                                          const std::vector<Standing>& changes,
                                          const JudgeOptions& options, const ReadCard& read_card) {
  std::map<bool, std::vector<Peer>> by_slowness;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].is_upgraded) by_slowness[changes[i].is_slow()].push_back(all[i]);
  }
  if (by_slowness.empty()) return std::nullopt;
  const std::vector<Peer>& pairs = by_slowness.begin()->second;
  const size_t count = std::min(pairs.size(), kMostCards);
  Run base{std::filesystem::path(pairs[0].before->file).parent_path()};
  Run changed{std::filesystem::path(pairs[0].now->file).parent_path()};
  for (size_t i = 0; i < count; ++i) {
    // Files are in the order of their hosts, so this takes as many hosts as it can.
    const Peer& pair = pairs[i * pairs.size() / count];
    Run before = read_card(*pair.before);
    Run now = read_card(*pair.now);
    const size_t processes = std::min(before.processes.size(), now.processes.size());
    append(std::move(before.processes), count == 1, processes, base);
    append(std::move(now.processes), count == 1, processes, changed);
  }
  JudgeOptions judging = options;
  judging.device_only = true;
  judging.paired = count > 1;
  const bool are_few = std::min(base.processes.size(), changed.processes.size()) < kEnoughProcesses;
  judging.wariness = are_few ? kWarinessOfFew : kWarinessOfEnough;
  if (pairs[0].now->traced_calls > 0 && options.filter.matches(kTraceTotal)) {
    judging.policy.rules.push_back(
        {.pattern = Pattern(std::string("^") + kTracePrefix), .warn_only = true});
    judging.policy.rules.push_back({.pattern = Pattern(std::string("^") + kTraceTotal + "$"),
                                    .warn_only = options.policy.limits_for(kTraceTotal).warn_only});
  }
  try {
    return CommonChange{pairs[0].now->setting(keys::kGpuName), count,
                        compare(base, changed, judging)};
  } catch (const InputError&) {
    return std::nullopt;  // Each card's verdict says so.
  }
}

}  // namespace warpwatch
