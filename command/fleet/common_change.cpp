#include "command/fleet/common_change.h"

#include <algorithm>

#include "command/explain/explain.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

// More would narrow the intervals little, and each has to be read again.
constexpr size_t kMostCards = 16;
constexpr size_t kFewestCards = 3;

// The card as one process with its medians, which pairs with the same `round` of the other side.
Process as_process(const CardRecord& card, Run whole, int round, const Catalogue& catalogue) {
  std::map<std::string_view, double> medians;
  for (const CardRow& row : card.rows) medians[catalogue.names()[row.benchmark]] = row.value;
  Process process = std::move(whole.processes.at(0));
  for (const char* key :
       {keys::kGpuUuid, keys::kGpuIndex, keys::kHostName, keys::kGate, keys::kExecutable})
    process.context.erase(key);
  for (Measurement& each : process.measurements) {
    each.value = medians[each.name];
    each.round = round;
    each.in_subset = false;
  }
  return process;
}

}  // namespace

std::optional<CommonChange> common_change(const std::vector<Peer>& pairs,
                                          const Catalogue& catalogue, const JudgeOptions& options,
                                          const ReadCard& read_card) {
  if (pairs.empty()) return std::nullopt;
  JudgeOptions judging = options;
  judging.paired = pairs.size() >= kFewestCards;
  const size_t count = judging.paired ? std::min(pairs.size(), kMostCards) : 1;
  Run base = read_card(*pairs[0].before);
  Run changed = read_card(*pairs[0].now);
  if (judging.paired) {
    base = {std::filesystem::path(base.label).parent_path()};
    changed = {std::filesystem::path(changed.label).parent_path()};
    for (size_t i = 0; i < count; ++i) {
      // Files are in the order of their hosts, so this takes as many hosts as it can.
      const Peer& pair = pairs[i * pairs.size() / count];
      base.processes.push_back(
          as_process(*pair.before, read_card(*pair.before), static_cast<int>(i), catalogue));
      changed.processes.push_back(
          as_process(*pair.now, read_card(*pair.now), static_cast<int>(i), catalogue));
    }
  }
  try {
    return CommonChange{pairs[0].now->setting(keys::kGpuName), count,
                        compare(base, changed, judging)};
  } catch (const InputError&) {
    return std::nullopt;  // Each card's verdict says so.
  }
}

}  // namespace warpwatch
