#include "command/explain/cause.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "command/explain/sentence.h"
#include "command/findings/findings.h"
#include "support/summary.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using Kernels = std::vector<KernelLaunch>;

constexpr size_t kMostDifferences = 3;
constexpr const char* kNothingDiffers =
    "its code and launch are the same, so look to the driver, the clocks or the data";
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

bool code_differs(const KernelLaunch& before, const KernelLaunch& after) {
  const bool hashes_known = !before.code_hash.empty() && !after.code_hash.empty();
  return hashes_known ? !same_code(before, after) : before.registers != after.registers;
}

bool has_moved(const Judged& judged) {
  return judged.verdict == Verdict::kSlower || judged.verdict == Verdict::kFaster;
}

// If the time moved, only those that go its way.
std::vector<std::string> changes_of_code(KernelLaunch before, KernelLaunch after,
                                         const Disassembly& instructions_of, const Judged& judged) {
  // Reading a program takes seconds.
  if (judged.verdict == Verdict::kSlower && !same_code(before, after) &&
      !before.code_hash.empty() && !after.code_hash.empty()) {
    if (!before.instructions.is_known()) before.instructions = instructions_of(0, before);
    if (!after.instructions.is_known()) after.instructions = instructions_of(1, after);
  }
  std::vector<CodeChange> changes = code_changes(before, after);
  std::erase_if(changes, [&](const CodeChange& each) {
    return has_moved(judged) && each.costs == (judged.worsening < 0);
  });
  std::vector<std::string> said;
  for (const CodeChange& each : changes) {
    const bool is_vague =
        each.resource == Resource::kInstructions && changes[0].resource != Resource::kInstructions;
    if (said.size() < kMostDifferences && !is_vague) said.push_back(each.text);
  }
  return said;
}

std::vector<std::string> changes_within(const KernelLaunch& before, const KernelLaunch& after,
                                        const Disassembly& instructions_of, const Judged& judged) {
  std::vector<std::string> changes = changes_of_code(before, after, instructions_of, judged);
  if (changes.empty() && code_differs(before, after)) changes.emplace_back("its code changed");
  changes.push_back(shared_memory_change(before, after));
  // Where fewer warps fit, or the compiler ran out of them.
  if (after.local_bytes > before.local_bytes || before.code_hash.empty() ||
      after.code_hash.empty() || after.registers > std::max(before.registers * 5 / 4 - 1, 32))
    changes.push_back(register_change(before, after));
  changes.push_back(launch_change(before, after));
  // A trace's row has its calls in its note.
  if (before.launches != after.launches && !judged.reasons.has(why::kOtherCalls))
    changes.push_back(
        fmt::format("its launches went from {} to {}", before.launches, after.launches));
  std::erase(changes, "");
  return changes;
}

struct Clause {
  std::string lead, words;     // What names a kernel, and what is said of it.
  std::string otherwise = {};  // If there are no such words.

  [[nodiscard]] std::string text() const { return words.empty() ? otherwise : lead + words; }
};

Clause kernel_change(const Pair& pair, bool is_alone, const Disassembly& instructions_of,
                     const Judged& judged) {
  const auto [before, after] = pair;
  if (before == nullptr)
    return {"",
            fmt::format("there is a new kernel, {}{}", short_name(*after), takes("takes", *after))};
  if (after == nullptr)
    return {"",
            fmt::format("the kernel {} is gone{}", short_name(*before), takes("took", *before))};
  if (is_other_kernel(pair)) {
    const std::string other = fmt::format("it runs {} in place of {}", name_beside(*after, *before),
                                          name_beside(*before, *after));
    const auto changes = changes_of_code(*before, *after, instructions_of, judged);
    return {other + ", and ", changes.empty() ? "" : changes[0], other};
  }
  return {is_alone ? "" : fmt::format("in {}, ", short_name(*after)),
          fmt::to_string(
              fmt::join(changes_within(*before, *after, instructions_of, judged), ", and "))};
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

Clause shape_change(const Pair& pair, const Disassembly& instructions_of, const Judged& judged) {
  const auto [before, after] = pair;
  const std::string launch =
      fmt::format("the launch {} of {}", sizes_of(pair.either()), short_name(pair.either()));
  if (before == nullptr) return {"", fmt::format("{} is new{}", launch, takes("takes", *after))};
  if (after == nullptr) return {"", fmt::format("{} is gone{}", launch, takes("took", *before))};
  Clause clause = kernel_change(pair, false, instructions_of, judged);
  if (!is_other_kernel(pair)) clause.lead = fmt::format("in {}, ", launch);
  return clause;
}

// Whether it moved the time that way, and by enough. It may have, if its own time is not known.
bool can_account(const Pair& pair, const Judged& judged, double most_apart) {
  constexpr double kShareThatCounts = 0.1;
  const auto [before, after] = pair;
  if (!has_moved(judged) || most_apart == 0 || (before != nullptr && before->ns == 0) ||
      (after != nullptr && after->ns == 0))
    return true;
  // Launches also cost the gaps between them.
  if (before == nullptr || after == nullptr || before->launches != after->launches) return true;
  return pair.nanoseconds_apart() >= kShareThatCounts * most_apart &&
         (is_other_kernel(pair) || (after->ns < before->ns) == (judged.worsening < 0));
}

// Null unless a launch of it takes longer.
std::shared_ptr<const Suspect> suspect_of(const Pair& pair, const Clause& clause,
                                          const std::array<Kernels, 2>& sides) {
  constexpr double kLonger = 1.01;
  const auto [before, after] = pair;
  if (before == nullptr || after == nullptr ||
      after->ns / after->launches < kLonger * before->ns / before->launches)
    return nullptr;
  std::array<double, 2> launches{};
  for (const size_t side : {0, 1}) {
    for (const KernelLaunch& each : sides.at(side))
      launches.at(side) += each.name == (side == 0 ? before : after)->name ? each.launches : 0;
  }
  return std::make_shared<Suspect>(
      Suspect{*before, *after, static_cast<int>(std::min(std::ranges::max(launches), 1e9)),
              clause.lead, clause.text()});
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

void explain_cause(const Series& base, const Series& changed, const Disassembly& instructions_of,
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
  const bool has_transfers = lists_transfers(*before) && lists_transfers(*after);
  const auto transfers =
      has_transfers ? pair_up(before->transfers, after->transfers) : std::vector<Pair>();
  double most_apart = 0;
  for (const auto* pairs : {&std::as_const(kernels), &transfers}) {
    for (const Pair& pair : *pairs) most_apart = std::max(most_apart, pair.nanoseconds_apart());
  }
  bool has_idle_change = false;
  for (const Pair& pair : kernels) {
    list_changed_launch(pair, judged);
    const Clause clause = with_shapes.contains(pair.either().name)
                              ? shape_change(pair, instructions_of, judged)
                              : kernel_change(pair, kernels.size() == 1, instructions_of, judged);
    if (pair.nanoseconds_apart() == most_apart && judged.verdict == Verdict::kSlower)
      judged.suspect = suspect_of(pair, clause, sides);
    if (kernels.size() + transfers.size() == 1 || can_account(pair, judged, most_apart)) {
      by_time.emplace(pair.nanoseconds_apart(), clause.text());
    } else {
      has_idle_change |= !clause.text().empty();
    }
  }
  for (const Pair& pair : transfers)
    by_time.emplace(pair.nanoseconds_apart(), transfer_change(pair));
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
  if (!differences.empty() || !has_moved(judged) || kernels.empty() ||
      judged.reasons.has(why::kOtherCalls))
    return;
  const Pair most = std::ranges::max(kernels, {}, &Pair::nanoseconds_apart);
  if (is_other_kernel(most) || !same_code(*most.before, *most.after)) return;
  judged.cause = kNothingDiffers;
  if (with_shapes.contains(most.after->name) || has_idle_change) {
    judged.cause = fmt::format("the launch {} of {} went from {} to {}; {}", sizes_of(*most.after),
                               short_name(*most.after), format_seconds(most.before->ns * 1e-9),
                               format_seconds(most.after->ns * 1e-9), judged.cause);
  }
}

void explain_counters(const GpuCounters& before, const GpuCounters& after, Judged& judged) {
  const Suspect& suspect = *judged.suspect;
  const auto changes = weighed_changes(suspect.before, suspect.after, before, after);
  if (changes.empty()) return;
  const std::string said = fmt::format("{}{}", suspect.lead, fmt::join(changes, "; "));
  if (judged.cause.empty() || judged.cause.ends_with(kNothingDiffers)) {
    judged.cause = said;
  } else if (!suspect.words.empty() && judged.cause.starts_with(suspect.words)) {
    judged.cause.replace(0, suspect.words.size(), said);
  } else {
    judged.cause.insert(0, said + "; ");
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
