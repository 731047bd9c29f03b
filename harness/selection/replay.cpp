#include "harness/selection/replay.h"

#include <nlohmann/json.hpp>

#include "harness/selection/sweep.h"
#include "schema/keys.h"
#include "schema/trace.h"
#include "support/text.h"

namespace warpwatch {
namespace {

struct Shares {
  double total = 0;
  double of_libraries = 0;
  double replayed = 0;
  double processes = 0;
};

// Empty if this build has no such benchmark.
std::optional<FamilySweep> sweep_of(const Suite& suite, const std::string& name, bool autotune) {
  try {
    FamilySweep found = parse_cases(suite, name, "").at(0);
    for (const Variant& variant : found.family->variants) {
      if (autotune && variant.autotuned) found.sweep.variants.push_back(variant.name);
    }
    return found;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Shares add_rows(const Suite& suite, const nlohmann::json& rows, bool autotune, Replay& replay) {
  Shares shares;
  for (const auto& row : rows) {
    const std::string name = row.at(keys::kName);
    const double nanoseconds = row.value(keys::kRealTime, 0.0);
    if (name == kTraceTotal) {
      shares.total += nanoseconds;
      ++shares.processes;
    }
    const bool is_call = row.contains(keys::kCase);
    if (is_call || is_undescribed_call(name)) shares.of_libraries += nanoseconds;
    const auto found = is_call ? sweep_of(suite, row[keys::kCase], autotune) : std::nullopt;
    if (!found) continue;
    shares.replayed += nanoseconds;
    replay.sweeps.push_back(*found);
    visit_combinations(
        {found->family}, values_by_axis(*found->family, found->sweep), [&](const Case& each) {
          replay.calls[{each.family, each.values}] += row.at(keys::kCalls).get<double>();
        });
  }
  return shares;
}

}  // namespace

Replay replay_of(const Suite& suite, const std::string& json, const std::string& source,
                 bool autotune) {
  Replay replay;
  Shares shares;
  try {
    shares = add_rows(suite, nlohmann::json::parse(json).at(keys::kRows), autotune, replay);
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{}: not the results of a trace: {}", source, error.what()));
  }
  if (shares.total <= 0)
    throw InputError(fmt::format("{}: has no row {}, so it is no trace", source, kTraceTotal));
  if (replay.sweeps.empty())
    throw InputError(
        fmt::format("{}: the trace has no library call that a benchmark can run", source));
  for (auto& [shape, calls] : replay.calls) calls /= shares.processes;
  replay.summary = fmt::format(
      "Replaying {}, which took {:.1f}% of the trace's library time. {:.1f}% of all its "
      "device time cannot be replayed.",
      counted(replay.calls.size(), "shape"), 100 * shares.replayed / shares.of_libraries,
      100 * (1 - shares.replayed / shares.total));
  return replay;
}

}  // namespace warpwatch
