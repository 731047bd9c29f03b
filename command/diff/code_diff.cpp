#include "command/diff/code_diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "command/diff/occupancy.h"
#include "command/explain/code_changes.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using State = KernelDiff::State;
using Unpaired = std::vector<const KernelLaunch*>;

// All that makes a kernel what it is but its name.
std::string code_of(const KernelLaunch& kernel) {
  return fmt::format("{} {} {} {}", kernel.code_hash, kernel.shared_bytes, kernel.registers,
                     kernel.block[0]);
}

// nvcc puts a hash of the source's path into the names of what is private to it.
std::string portable_name(const KernelLaunch& kernel) {
  static const Pattern hashed(
      "_INTERNAL_[0-9a-f]{8}_[A-Za-z0-9_]*::|__nv_static_[0-9]+__[0-9a-f]{8}_[A-Za-z0-9_]*__Z");
  std::string name = kernel.name;
  while (const auto shorter = hashed.replace(name, "")) name = *shorter;
  return name;
}

std::string bare_portable_name(const KernelLaunch& kernel) {
  return bare_name({.name = portable_name(kernel)});
}

std::string function_of(const KernelLaunch& kernel) {
  const std::string name = bare_portable_name(kernel);
  return name.substr(0, name.find('<'));
}

KernelDiff diff_of(const KernelLaunch& before, const KernelLaunch& after, int architecture) {
  KernelDiff diff{after.name, architecture};
  if (code_of(before) == code_of(after)) return diff;
  std::vector<CodeChange> changes = code_changes(before, after);
  const double was = occupancy_on(architecture, before);
  const double now = occupancy_on(architecture, after);
  if (was != now && was * now > 0) {
    changes.push_back({.text = fmt::format("its occupancy {} from {:.0f}% to {:.0f}%",
                                           now < was ? "fell" : "rose", 100 * was, 100 * now),
                       .certain_loss = now < was ? "lower_occupancy" : nullptr});
  }
  std::ranges::stable_partition(
      changes, [](const CodeChange& each) { return each.certain_loss != nullptr; });
  std::vector<std::string> clauses;
  for (const CodeChange& each : changes) {
    clauses.push_back(each.text);
    if (each.certain_loss != nullptr) diff.losses.emplace_back(each.certain_loss);
  }
  clauses.insert(clauses.end(),
                 {register_change(before, after), shared_memory_change(before, after)});
  if (portable_name(before) != portable_name(after)) clauses.push_back("it was " + before.name);
  std::erase(clauses, "");
  if (clauses.empty())
    clauses.emplace_back(after.instructions.is_known()
                             ? "its code changed, but hardly its mix of instructions"
                             : "its code changed");
  diff.cause = fmt::to_string(fmt::join(clauses, "; "));
  diff.state = diff.losses.empty() ? State::kChanged : State::kWorse;
  return diff;
}

void diff_architecture(int architecture, Unpaired before, Unpaired after,
                       std::vector<KernelDiff>& diffs) {
  // With `only_alone`, a key must be that of one kernel on either side.
  const auto pair_by = [&](const std::function<std::string(const KernelLaunch&)>& key_of,
                           bool only_alone) {
    std::map<std::string, std::array<Unpaired, 2>> groups;
    for (const KernelLaunch* each : std::exchange(before, {}))
      groups[key_of(*each)][0].push_back(each);
    for (const KernelLaunch* each : std::exchange(after, {}))
      groups[key_of(*each)][1].push_back(each);
    for (auto& [old, now] : std::views::values(groups)) {
      // Of several builds with one name, those of like size belong together.
      for (Unpaired* side : {&old, &now})
        std::ranges::stable_sort(
            *side, {}, [](auto* each) { return each->instructions.of(Instruction::kAll); });
      const size_t pairs =
          only_alone && old.size() * now.size() != 1 ? 0 : std::min(old.size(), now.size());
      for (size_t i = 0; i < pairs; ++i) diffs.push_back(diff_of(*old[i], *now[i], architecture));
      std::ranges::copy(old | std::views::drop(pairs), std::back_inserter(before));
      std::ranges::copy(now | std::views::drop(pairs), std::back_inserter(after));
    }
  };
  pair_by([](const KernelLaunch& each) { return portable_name(each) + code_of(each); }, false);
  pair_by(portable_name, false);
  pair_by(code_of, false);
  pair_by(bare_portable_name, true);
  pair_by(function_of, true);
  for (const KernelLaunch* each : before)
    diffs.push_back({each->name, architecture, State::kRemoved});
  for (const KernelLaunch* each : after) diffs.push_back({each->name, architecture, State::kNew});
}

Unpaired all_of(const BuiltKernels::mapped_type& kernels) {
  Unpaired all;
  for (const auto& [key, kernel] : kernels) all.push_back(&kernel);
  return all;
}

}  // namespace

Conclusion CodeDiff::conclusion() const {
  return std::ranges::count(kernels, State::kWorse, &KernelDiff::state) > 0 ? Conclusion::kFail
                                                                            : Conclusion::kPass;
}

std::string CodeDiff::summary() const {
  std::map<State, size_t> counts;
  for (const KernelDiff& each : kernels) ++counts[each.state];
  if (counts.begin()->first == State::kSame)
    return fmt::format("PASS: no kernel changed, of {}, though host code may have", kernels.size());
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [state, count] : counts)
    parts.push_back(fmt::format("{} {}", count, KernelDiff{.state = state}.verdict()));
  return fmt::format("{}: {}", name_of(conclusion()), fmt::join(parts, ", "));
}

CodeDiff diff_kernels(const BuiltKernels& base, const BuiltKernels& changed,
                      const JudgeOptions& options) {
  CodeDiff diff;
  for (const auto& [architecture, kernels] : base) {
    if (!changed.contains(architecture)) {
      diff.warnings.push_back(fmt::format("the new side has no code for sm_{}", architecture));
      continue;
    }
    diff_architecture(architecture, all_of(kernels), all_of(changed.at(architecture)),
                      diff.kernels);
    if (!kernels.begin()->second.instructions.is_known())
      diff.warnings.push_back(fmt::format(
          "the instructions of sm_{} are not known, so only its memory and registers are judged",
          architecture));
  }
  if (diff.kernels.empty()) {
    throw InputError(fmt::format(
        "nothing to compare: the old side is built for sm_{}, and the new one for sm_{}",
        fmt::join(std::views::keys(base), ", sm_"), fmt::join(std::views::keys(changed), ", sm_")));
  }
  for (const int architecture : std::views::keys(changed)) {
    if (!base.contains(architecture))
      diff.warnings.push_back(fmt::format("the old side has no code for sm_{}", architecture));
  }
  std::erase_if(diff.kernels,
                [&](const KernelDiff& each) { return !options.filter.matches(each.name); });
  if (diff.kernels.empty()) throw InputError("no kernel passes the filter");
  for (KernelDiff& each : diff.kernels) {
    if (each.state == State::kWorse && options.policy.limits_for(each.name).warn_only)
      each.state = State::kExcused;
  }
  std::ranges::sort(diff.kernels, {}, [](const KernelDiff& each) {
    return std::tie(each.architecture, each.state, each.name);
  });
  return diff;
}

}  // namespace warpwatch
