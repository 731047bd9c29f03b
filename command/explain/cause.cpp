#include "command/explain/cause.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "command/explain/sentence.h"
#include "command/findings/findings.h"
#include "command/statistics/summary.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using Kernels = std::vector<KernelLaunch>;

constexpr size_t kMostDifferences = 3;
// Of a kernel's launch shapes, one has moved if it did so by this share of the one that moved most.
constexpr double kShareThatMoved = 0.2;

// One launch on either side. A side is null if it lacks it.
struct Pair {
  const KernelLaunch* before = nullptr;
  const KernelLaunch* after = nullptr;

  [[nodiscard]] const KernelLaunch& either() const { return after != nullptr ? *after : *before; }
  [[nodiscard]] double nanoseconds_apart() const {
    return std::abs((after != nullptr ? after->ns : 0) - (before != nullptr ? before->ns : 0));
  }
};

bool same_name(const KernelLaunch& one, const KernelLaunch& other) {
  return one.name == other.name;
}
bool same_code(const KernelLaunch& one, const KernelLaunch& other) {
  return !one.code_hash.empty() && one.code_hash == other.code_hash;
}
bool same_sizes(const KernelLaunch& one, const KernelLaunch& other) {
  return one.grid == other.grid && one.block == other.block;
}

// The likest first. Kernels that are left over pair in their order, if as many came as went.
std::vector<Pair> pair_up(const Kernels& before, const Kernels& after) {
  std::vector<Pair> pairs;
  for (const KernelLaunch& each : before) pairs.push_back({&each});
  std::vector<const KernelLaunch*> unpaired;
  for (const KernelLaunch& each : after) unpaired.push_back(&each);
  const auto pair_by = [&](const auto&... alike) {
    for (Pair& pair : pairs) {
      if (pair.after != nullptr) continue;
      const auto found = std::ranges::find_if(
          unpaired, [&](const KernelLaunch* each) { return (alike(*pair.before, *each) && ...); });
      if (found == unpaired.end()) continue;
      pair.after = *found;
      unpaired.erase(found);
    }
  };
  pair_by(same_name, same_sizes, same_code);
  pair_by(same_name, same_sizes);
  pair_by(same_code, same_sizes);
  pair_by(same_name);
  pair_by(same_code);
  if (std::ranges::count(pairs, nullptr, &Pair::after) == std::ssize(unpaired))
    pair_by(
        [](const KernelLaunch& one, const KernelLaunch& /*other*/) { return !one.is_transfer(); });
  for (const KernelLaunch* each : unpaired) pairs.push_back({nullptr, each});
  return pairs;
}

bool is_other_kernel(const Pair& pair) {
  return pair.before == nullptr || pair.after == nullptr ||
         !(same_name(*pair.before, *pair.after) || same_code(*pair.before, *pair.after));
}

// Without its return type and its parameters.
std::string bare_name(const KernelLaunch& kernel) {
  std::string name = kernel.name.substr(kernel.name.starts_with("void ") ? 5 : 0);
  int depth = 0;
  for (size_t at = name.ends_with(')') ? name.size() : 0; at-- > 1;) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string short_name(const KernelLaunch& kernel) {
  return quote(shortened(bare_name(kernel), 60));
}

// A long name keeps all that tells it from the other.
std::string name_beside(const KernelLaunch& kernel, const KernelLaunch& other) {
  const bool are_overloads = bare_name(kernel) == bare_name(other);
  const std::string name = are_overloads ? kernel.name : bare_name(kernel);
  if (name.size() <= 60) return quote(name);
  std::string text;
  for (bool differs = true; const std::string& piece : split_at_differences(
                                name, are_overloads ? other.name : bare_name(other))) {
    differs = !differs;
    text += shortened(piece, differs ? 80 : 24);
  }
  return quote(text);
}

std::string takes(const char* verb, const KernelLaunch& work) {
  return work.ns > 0 ? fmt::format(", which {} {}", verb, format_seconds(work.ns * 1e-9)) : "";
}

std::string local_memory_change(const KernelLaunch& before, const KernelLaunch& after) {
  if (std::min(before.local_bytes, after.local_bytes) < 0 ||
      before.local_bytes == after.local_bytes)
    return "";
  if (before.local_bytes == 0)
    return fmt::format("it now keeps {} bytes a thread in local memory",
                       format_digits(after.local_bytes));
  return fmt::format("its local memory went from {} bytes a thread to {}",
                     format_digits(before.local_bytes), format_digits(after.local_bytes));
}

std::string width_changes(const std::optional<AccessWidths>& before,
                          const std::optional<AccessWidths>& after) {
  if (!before || !after) return "";
  std::vector<std::string> changes;
  for (const auto& [what, was, now] :
       {std::tuple{"loads", before->load, after->load}, {"stores", before->store, after->store}}) {
    if (was != now && was * now != 0)
      changes.push_back(fmt::format("{0}-byte {2} became {1}-byte {2}", was, now, what));
  }
  return changes.empty() ? "" : fmt::format(": {}", fmt::join(changes, ", and "));
}

std::string sizes_of(const KernelLaunch& kernel) {
  return quote(
      fmt::format("<<<{}, {}>>>", fmt::join(kernel.grid, "x"), fmt::join(kernel.block, "x")));
}

std::vector<std::string> changes_within(const KernelLaunch& before, const KernelLaunch& after,
                                        const Disassembly& widths_in, const Judged& judged) {
  std::vector<std::string> changes;
  const std::string spill = local_memory_change(before, after);
  const bool hashes_known = !before.code_hash.empty() && !after.code_hash.empty();
  if (!spill.empty()) {
    changes.push_back(spill);
  } else if (hashes_known ? !same_code(before, after) : before.registers != after.registers) {
    // Disassembling takes seconds.
    const bool look = hashes_known && judged.verdict == Verdict::kSlower;
    changes.push_back("its code changed" +
                      (look ? width_changes(widths_in(0, before), widths_in(1, after)) : ""));
  }
  if (std::min(before.shared_bytes, after.shared_bytes) >= 0 &&
      before.shared_bytes != after.shared_bytes) {
    changes.push_back(fmt::format("its shared memory went from {} bytes to {}",
                                  format_digits(before.shared_bytes),
                                  format_digits(after.shared_bytes)));
  }
  // Where fewer warps fit, or the compiler ran out of them.
  if (before.registers != after.registers &&
      (!spill.empty() || !hashes_known || after.registers >= before.registers * 5 / 4))
    changes.push_back(
        fmt::format("its registers went from {} to {}", before.registers, after.registers));
  if (!same_sizes(before, after))
    changes.push_back(
        fmt::format("its launch went from {} to {}", sizes_of(before), sizes_of(after)));
  // A trace's row has its calls in its note.
  if (before.launches != after.launches && !judged.reasons.has(why::kOtherCalls))
    changes.push_back(
        fmt::format("its launches went from {} to {}", before.launches, after.launches));
  return changes;
}

// Empty if nothing differs.
std::string kernel_change(const Pair& pair, bool is_alone, const Disassembly& widths_in,
                          const Judged& judged) {
  const auto [before, after] = pair;
  if (before == nullptr)
    return fmt::format("there is a new kernel, {}{}", short_name(*after), takes("takes", *after));
  if (after == nullptr)
    return fmt::format("the kernel {} is gone{}", short_name(*before), takes("took", *before));
  const std::string spill = local_memory_change(*before, *after);
  if (is_other_kernel(pair)) {
    return fmt::format("it runs {} in place of {}{}", name_beside(*after, *before),
                       name_beside(*before, *after), spill.empty() ? "" : ", and " + spill);
  }
  const auto changes = changes_within(*before, *after, widths_in, judged);
  if (changes.empty()) return "";
  return fmt::format("{}{}", is_alone ? "" : fmt::format("in {}, ", short_name(*after)),
                     fmt::join(changes, ", and "));
}

// Returns the names that had several launch shapes or builds.
std::set<std::string> keep_shapes_that_moved(std::vector<Pair>& pairs) {
  std::map<std::string, std::multiset<double>> moves;  // By name.
  for (const Pair& pair : pairs) moves[pair.either().name].insert(pair.nanoseconds_apart());
  std::erase_if(pairs, [&](const Pair& pair) {
    return pair.nanoseconds_apart() < kShareThatMoved * *moves[pair.either().name].rbegin();
  });
  std::set<std::string> several;
  for (const auto& [name, all] : moves) {
    if (all.size() > 1) several.insert(name);
  }
  return several;
}

std::string shape_change(const Pair& pair, const Disassembly& widths_in, const Judged& judged) {
  const auto [before, after] = pair;
  const std::string launch =
      fmt::format("the launch {} of {}", sizes_of(pair.either()), short_name(pair.either()));
  if (before == nullptr) return fmt::format("{} is new{}", launch, takes("takes", *after));
  if (after == nullptr) return fmt::format("{} is gone{}", launch, takes("took", *before));
  if (is_other_kernel(pair)) return kernel_change(pair, false, widths_in, judged);
  const auto changes = changes_within(*before, *after, widths_in, judged);
  if (changes.empty()) return "";
  return fmt::format("in {}, {}", launch, fmt::join(changes, ", and "));
}

// As older traces list them.
Kernels one_for_each_name(const Kernels& shapes) {
  Kernels kernels;
  for (const KernelLaunch& each : shapes) {
    const auto first = std::ranges::find(kernels, each.name, &KernelLaunch::name);
    if (first == kernels.end()) {
      kernels.push_back(each);
      continue;
    }
    first->launches =
        static_cast<int>(std::min<int64_t>(int64_t{first->launches} + each.launches, INT32_MAX));
    first->ns += each.ns;
  }
  return kernels;
}

std::string transfer_change(const Pair& pair) {
  const auto [before, after] = pair;
  const KernelLaunch& work = pair.either();
  const std::string what =
      work.name == "[memset]" ? "memset" : quote(work.name.substr(1, work.name.size() - 2));
  const auto size = [](const KernelLaunch& each) {
    return format_bytes(static_cast<size_t>(std::clamp(each.bytes, 0.0, 1e18)));
  };
  const std::string sized = work.bytes < 0 ? what : fmt::format("{} of {}", what, size(work));
  if (before == nullptr) return fmt::format("there is a new {}{}", sized, takes("takes", work));
  if (after == nullptr) return fmt::format("a {} is gone{}", sized, takes("took", work));
  if (before->bytes == after->bytes) return "";
  return fmt::format("its {} went from {} to {}{}", what, size(*before), size(*after),
                     takes("takes", work));
}

// Processes can choose different kernels, so it is the one with the median time. Null if no process
// has a list, which is no change of kernel.
const Measurement* typical_of(const Series& series) {
  return series
      .where(
          [](const Measurement& each) { return !each.kernels.empty() || !each.transfers.empty(); })
      .middle();
}

// Older results do not list them.
bool lists_transfers(const Measurement& measurement) {
  return !measurement.transfers.empty() ||
         std::ranges::any_of(measurement.kernels,
                             [](const KernelLaunch& each) { return each.shared_bytes >= 0; });
}

void list_changed_launch(const Pair& pair, Judged& judged) {
  const auto [before, after] = pair;
  if (!is_other_kernel(pair)) {
    KernelLaunch renamed = *before;
    renamed.name = after->name;
    if (std::min(before->occupancy, after->occupancy) == 0) renamed.occupancy = after->occupancy;
    if (judged.reasons.has(why::kOtherCalls)) renamed.launches = after->launches;
    if (renamed.describe() == after->describe()) return;
  }
  judged.other_kernel |= is_other_kernel(pair);
  if (before != nullptr) judged.kernels_gone.push_back(before->describe());
  if (after != nullptr) judged.kernels_new.push_back(after->describe());
}

bool lacks_autotuning(const Judged& judged) {
  return judged.verdict == Verdict::kSlower && judged.other_kernel &&
         std::isnan(judged.autotuned) && !autotuned_name(judged.name).empty();
}

}  // namespace

void explain_cause(const Series& base, const Series& changed, const Disassembly& widths_in,
                   Judged& judged) {
  const Measurement* before = typical_of(base);
  const Measurement* after = typical_of(changed);
  if (const Measurement* shown = after != nullptr ? after : before)
    judged.launches = shown->launches();
  if (before == nullptr || after == nullptr) return;
  std::multimap<double, std::string, std::greater<>> by_time;
  const bool by_shape = before->kernels_by_shape && after->kernels_by_shape;
  const auto listed = [&](const Measurement& each) {
    return each.kernels_by_shape && !by_shape ? one_for_each_name(each.kernels) : each.kernels;
  };
  const std::array sides{listed(*before), listed(*after)};
  std::vector<Pair> kernels = pair_up(sides[0], sides[1]);
  const auto with_shapes = by_shape ? keep_shapes_that_moved(kernels) : std::set<std::string>();
  for (const Pair& pair : kernels) {
    list_changed_launch(pair, judged);
    by_time.emplace(pair.nanoseconds_apart(),
                    with_shapes.contains(pair.either().name)
                        ? shape_change(pair, widths_in, judged)
                        : kernel_change(pair, kernels.size() == 1, widths_in, judged));
  }
  if (lists_transfers(*before) && lists_transfers(*after)) {
    for (const Pair& pair : pair_up(before->transfers, after->transfers))
      by_time.emplace(pair.nanoseconds_apart(), transfer_change(pair));
  }
  std::vector<std::string> differences;
  for (const auto& [nanoseconds, text] : by_time) {
    if (!text.empty() && std::ranges::count(differences, text) == 0) differences.push_back(text);
  }
  if (differences.size() > kMostDifferences) {
    const size_t more = differences.size() - kMostDifferences;
    differences.resize(kMostDifferences);
    differences.push_back(
        fmt::format("and {} more that {} less", more, more == 1 ? "matters" : "matter"));
  }
  if (!judged.is_unremarkable()) judged.cause = fmt::to_string(fmt::join(differences, "; "));
  const bool moved = judged.verdict == Verdict::kSlower || judged.verdict == Verdict::kFaster;
  const bool code_is_known = !kernels.empty() && std::ranges::all_of(kernels, [](const Pair& pair) {
    return !is_other_kernel(pair) && same_code(*pair.before, *pair.after);
  });
  if (!differences.empty() || !moved || !code_is_known || judged.reasons.has(why::kOtherCalls))
    return;
  judged.cause = "its code and launch are the same, so look to the driver, the clocks or the data";
  if (const Pair most = std::ranges::max(kernels, {}, &Pair::nanoseconds_apart);
      with_shapes.contains(most.after->name)) {
    judged.cause = fmt::format("the launch {} of {} went from {} to {}; {}", sizes_of(*most.after),
                               short_name(*most.after), format_seconds(most.before->ns * 1e-9),
                               format_seconds(most.after->ns * 1e-9), judged.cause);
  }
}

std::vector<std::string> wanted_autotunings(const Comparison& comparison) {
  std::set<std::string> names;
  for (const Judged& each : comparison.benchmarks) {
    if (lacks_autotuning(each)) names.insert(autotuned_name(each.name));
  }
  return {names.begin(), names.end()};
}

void explain_autotuning(const Run& run, Comparison& comparison) {
  if (comparison.metric.key != keys::kRealTime || wanted_autotunings(comparison).empty()) return;
  const std::vector<Aligned> benchmarks = align({&run});
  for (Judged& each : comparison.benchmarks) {
    if (!lacks_autotuning(each)) continue;
    const auto tuned = std::ranges::find(benchmarks, autotuned_name(each.name), &Aligned::name);
    if (tuned == benchmarks.end() || tuned->runs[0].values().empty()) continue;
    each.autotuned = median(tuned->runs[0].values());
    const char* outcome = "does not win the time back";
    if (each.autotuned < each.changed / (1 + each.threshold))
      outcome = "wins a part of the time back";
    if (each.autotuned <= each.base * (1 + each.threshold)) outcome = "wins the time back";
    each.cause +=
        fmt::format("; autotuning {} ({})", outcome, format_seconds(each.autotuned * 1e-9));
  }
}

}  // namespace warpwatch
