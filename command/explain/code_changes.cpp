#include "command/explain/code_changes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "command/explain/sentence.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// Unrolling and inlining move a count by less all the time.
constexpr double kNotableFactor = 1.25;

struct ClassRule {
  Instruction kind;
  Resource resource;
  bool more_costs;
  const char* noun;
  const char* appeared;
  const char* gone;
  const char* certain_loss = nullptr;  // If they appear, or for what is a gain, go.
};

constexpr ClassRule kClassRules[]{
    {Instruction::kTensor, Resource::kAny, false, "tensor-core instructions",
     "it now uses tensor cores", "its tensor-core instructions are gone", "lost_tensor_cores"},
    {Instruction::kFp64, Resource::kFp64, true, "double-precision instructions",
     "double-precision arithmetic has appeared", "its double-precision arithmetic is gone",
     "new_double_precision"},
    {Instruction::kAsyncCopy, Resource::kLatency, false, "asynchronous copies",
     "it now has asynchronous copies", "its asynchronous copies are gone"},
    {Instruction::kAtomic, Resource::kAtomics, true, "atomics", "atomics were added",
     "its atomics are gone"},
    {Instruction::kSharedAtomic, Resource::kAtomics, true, "atomics on shared memory",
     "atomics on shared memory were added", "its atomics on shared memory are gone"},
    {Instruction::kDivisionRoutine, Resource::kArithmetic, true,
     "kinds of division by a subroutine", "a division became a subroutine",
     "its division is no longer a subroutine"},
    {Instruction::kSine, Resource::kArithmetic, true, "accurate sines and cosines",
     "it now computes a sine or cosine accurately, with many instructions",
     "its accurate sines and cosines are gone"},
    {Instruction::kRootRoutine, Resource::kArithmetic, true, "kinds of square root by a subroutine",
     "a square root became a subroutine", "its square root is no longer a subroutine"},
    {Instruction::kIntegerDivision, Resource::kArithmetic, true, "integer divisions by a variable",
     "an integer division or remainder by a variable has appeared",
     "its integer divisions by a variable are gone"},
    {Instruction::kFence, Resource::kFences, true, "memory fences", "memory fences were added",
     "its memory fences are gone"},
    {Instruction::kSleep, Resource::kSleep, true, "sleeps", "it now sleeps", "it no longer sleeps"},
    {Instruction::kBarrier, Resource::kBarriers, true, "barriers", "barriers were added",
     "its barriers are gone"},
    {Instruction::kShuffle, Resource::kInstructions, false, "warp shuffles",
     "it now has warp shuffles", "its warp shuffles are gone"},
    {Instruction::kExternalCall, Resource::kInstructions, true,
     "calls of printf, assert or a function pointer",
     "it now calls printf, assert or a function pointer",
     "its calls of printf, assert or a function pointer are gone"},
    {Instruction::kCall, Resource::kInstructions, true, "calls of subroutines",
     "it now calls a subroutine", "its calls of subroutines are gone"},
    {Instruction::kSpecial, Resource::kArithmetic, true,
     "reciprocals, roots, logarithms and exponentials",
     "it now computes reciprocals, roots, logarithms or exponentials",
     "its reciprocals, roots, logarithms and exponentials are gone"},
    {Instruction::kAll, Resource::kInstructions, true, "instructions", "", ""}};

// Without what belongs to another class, which says it better.
int own_count(const InstructionMix& mix, Instruction kind) {
  using enum Instruction;
  // A sine has one product of doubles, for huge angles.
  if (kind == kFp64) return std::max(mix.of(kFp64) - mix.of(kSine), 0);
  return mix.of(kind);
}

void add_class_changes(const InstructionMix& before, const InstructionMix& after,
                       std::vector<CodeChange>& changes) {
  using enum Instruction;
  const auto differs = [&](auto... kinds) {
    return ((before.of(kinds) != after.of(kinds)) || ...);
  };
  for (const ClassRule& rule : kClassRules) {
    const int was = own_count(before, rule.kind);
    const int now = own_count(after, rule.kind);
    const bool is_part_of_routine =
        differs(kDivisionRoutine, kRootRoutine) &&
        (rule.kind == kCall || rule.kind == kSpecial || rule.kind == kIntegerDivision);
    if (was == now || std::max(was, now) < kNotableFactor * std::min(was, now) ||
        is_part_of_routine || (rule.kind == kSpecial && differs(kIntegerDivision)))
      continue;
    const bool costs = (now > was) == rule.more_costs;
    if (was == 0 || now == 0) {
      changes.push_back({was == 0 ? rule.appeared : rule.gone, rule.resource, costs,
                         costs ? rule.certain_loss : nullptr});
    } else {
      // Fewer of what is a gain may only be a loop that is no longer unrolled.
      changes.push_back({fmt::format("its {} went from {} to {}", rule.noun, format_digits(was),
                                     format_digits(now)),
                         rule.more_costs ? rule.resource : Resource::kInstructions, costs, nullptr,
                         rule.kind == Instruction::kAll});
    }
  }
}

void add_width_change(const KernelLaunch& before, const KernelLaunch& after, Instruction first,
                      std::vector<CodeChange>& changes) {
  constexpr double kShareOfBytes = 0.25;
  const auto bytes = [&](const KernelLaunch& kernel, size_t width) {
    return std::ldexp(kernel.instructions.of(first, width), static_cast<int>(width));
  };
  double all_before = 0;
  double all_after = 0;
  for (size_t width = 0; width < kAccessWidths; ++width) {
    all_before += bytes(before, width);
    all_after += bytes(after, width);
  }
  if (all_before * all_after == 0) return;
  const auto gain = [&](size_t width) {
    return bytes(after, width) / all_after - bytes(before, width) / all_before;
  };
  const auto [from, to] = std::ranges::minmax(std::views::iota(size_t{0}, kAccessWidths), {}, gain);
  if (gain(to) < kShareOfBytes || bytes(after, from) >= bytes(before, from) ||
      bytes(after, to) <= bytes(before, to))
    return;
  // Otherwise it may be a smaller type, which moves less.
  const bool is_same_data = from >= 4 || bytes(after, to) - bytes(before, to) >=
                                             0.75 * (bytes(before, from) - bytes(after, from));
  const bool is_load = first == Instruction::kLoadOfByte;
  const char* loss = is_load ? "narrower_loads" : "narrower_stores";
  const std::string text = fmt::format("{0}-byte {2} became {1}-byte {2}", 1 << from, 1 << to,
                                       is_load ? "loads" : "stores");
  changes.push_back(
      {text, Resource::kRequests, to < from, to < from && is_same_data ? loss : nullptr});
}

void add_local_memory_change(const KernelLaunch& before, const KernelLaunch& after,
                             std::vector<CodeChange>& changes) {
  // The arguments of printf, and what a sine needs for huge angles, are there without a spill.
  constexpr int kMostForSine = 48;
  const int was = before.local_bytes;
  const int now = after.local_bytes;
  const auto is_new = [&](Instruction kind) {
    return after.instructions.of(kind) > before.instructions.of(kind);
  };
  if (std::min(was, now) < 0 || was == now ||
      (now > was && now - was <= kMostForSine && before.instructions.is_known() &&
       (is_new(Instruction::kSine) || is_new(Instruction::kExternalCall))))
    return;
  changes.push_back(
      {was == 0 ? fmt::format("it now keeps {} bytes a thread in local memory", format_digits(now))
                : fmt::format("its local memory went from {} bytes a thread to {}",
                              format_digits(was), format_digits(now)),
       Resource::kLocalMemory, now > was, now > kNotableFactor * was ? "new_spill" : nullptr});
}

}  // namespace

std::vector<CodeChange> code_changes(const KernelLaunch& before, const KernelLaunch& after) {
  std::vector<CodeChange> changes;
  add_local_memory_change(before, after, changes);
  if (!before.instructions.is_known() || !after.instructions.is_known()) return changes;
  add_class_changes(before.instructions, after.instructions, changes);
  for (const Instruction first : {Instruction::kLoadOfByte, Instruction::kStoreOfByte})
    add_width_change(before, after, first, changes);
  std::ranges::stable_sort(changes, {}, [](const CodeChange& each) {
    return std::pair(each.resource == Resource::kInstructions, each.certain_loss == nullptr);
  });
  return changes;
}

std::string shared_memory_change(const KernelLaunch& before, const KernelLaunch& after) {
  if (std::min(before.shared_bytes, after.shared_bytes) < 0 ||
      before.shared_bytes == after.shared_bytes)
    return "";
  return fmt::format("its shared memory went from {} bytes to {}",
                     format_digits(before.shared_bytes), format_digits(after.shared_bytes));
}

std::string register_change(const KernelLaunch& before, const KernelLaunch& after) {
  if (before.registers == after.registers) return "";
  return fmt::format("its registers went from {} to {}", before.registers, after.registers);
}

std::string launch_change(const KernelLaunch& before, const KernelLaunch& after) {
  if (before.grid == after.grid && before.block == after.block) return "";
  return fmt::format("its launch went from {} to {}", sizes_of(before), sizes_of(after));
}

std::string sizes_of(const KernelLaunch& kernel) {
  return quote(
      fmt::format("<<<{}, {}>>>", fmt::join(kernel.grid, "x"), fmt::join(kernel.block, "x")));
}

std::string bare_name(const KernelLaunch& kernel) {
  std::string name = kernel.name.substr(kernel.name.starts_with("void ") ? 5 : 0);
  int depth = 0;
  for (size_t at = name.ends_with(')') ? name.size() : 0; at-- > 1;) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

}  // namespace warpwatch
