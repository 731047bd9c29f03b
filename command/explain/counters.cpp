#include "command/explain/counters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/text.h"

namespace warpwatch {
namespace {

// Each is the sum of these metrics. All exist from Turing to Blackwell.
enum class Counter : uint8_t {
  kCycles,
  kCyclesOfAll,
  kWarpCycles,
  kInstructions,
  kThreadInstructions,
  kFp64Cycles,
  kSpecial,
  kRequests,
  kSectors,
  kLocalSectors,
  kConflicts,
  kSharedAccesses,
  kSharedAtomics,
  kAtomics,
  kAtomicCycles,
  kMemoryBytes,
  kMemoryPercent,
  kCacheSectors,
  kAtBarriers,
  kAtFences,
  kAsleep
};

constexpr std::array kMetrics{
    "sm__cycles_elapsed.max",
    "sm__cycles_elapsed.sum",
    "sm__warps_active.sum",
    "smsp__inst_executed.sum",
    "smsp__thread_inst_executed_pred_on.sum",
    "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed",
    "smsp__inst_executed_pipe_xu.sum",
    "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum,l1tex__t_requests_pipe_lsu_mem_global_op_st."
    "sum",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum,l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum,l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum",
    "lts__t_requests_op_red.sum,lts__t_requests_op_atom.sum",
    "lts__d_atomic_input_cycles_active.max",
    "dram__bytes.sum",
    "dram__throughput.avg.pct_of_peak_sustained_elapsed",
    "lts__t_sectors.sum",
    "smsp__warps_issue_stalled_barrier.sum",
    "smsp__warps_issue_stalled_membar.sum",
    "smsp__warps_issue_stalled_sleeping.sum"};

// A counter has moved from this factor on.
constexpr double kMoved = 1.1;
// Shares are of the time that was added, were the unit at its peak. A kernel that waits loses more.
constexpr double kLeastOfAddedTime = 0.04;
// A named mistake says more than the instructions and bytes that come with it.
constexpr double kWeightOfSpecific = 4;

class CounterPair {
 public:
  CounterPair(const GpuCounters& before, const GpuCounters& after)
      : before_(before), after_(after) {}

  [[nodiscard]] double was(Counter which) const { return sum(before_, which); }
  [[nodiscard]] double now(Counter which) const { return sum(after_, which); }
  [[nodiscard]] double factor(Counter which) const {
    return now(which) / std::max(was(which), 1.0);
  }
  [[nodiscard]] double multiprocessors() const {
    return was(Counter::kCyclesOfAll) / was(Counter::kCycles);
  }
  [[nodiscard]] double added(Counter which) const {
    return factor(which) > kMoved ? now(which) - was(which) : 0;
  }

  // Of work that takes each multiprocessor so many cycles apiece.
  [[nodiscard]] double share(double count, double cycles) const {
    return count * cycles / multiprocessors() / (now(Counter::kCycles) - was(Counter::kCycles));
  }
  [[nodiscard]] double share(Counter which, double cycles) const {
    return share(added(which), cycles);
  }
  [[nodiscard]] double share_by_percent(Counter which) const {
    const double busy = now(which) * now(Counter::kCycles) - was(which) * was(Counter::kCycles);
    return share(busy / 100, multiprocessors());
  }
  [[nodiscard]] double share_of_waiting(Counter which) const {
    return added(which) /
           std::max(now(Counter::kWarpCycles) - was(Counter::kWarpCycles), added(which) + 1);
  }
  [[nodiscard]] std::string from_to(Counter which) const {
    return fmt::format("from {} to {}", format_digits(was(which), 3), format_digits(now(which), 3));
  }

 private:
  static double sum(const GpuCounters& counters, Counter which) {
    double total = 0;
    for (const std::string& name : split(kMetrics.at(static_cast<size_t>(which)), ','))
      total += counters.contains(name) ? counters.at(name) : 0;
    return total;
  }

  const GpuCounters& before_;
  const GpuCounters& after_;
};

struct Candidate {
  std::string text;
  double share;
  bool is_specific = true;

  [[nodiscard]] double weight() const {
    return std::min(share, 1.0) * (is_specific ? kWeightOfSpecific : 1);
  }
};

using Candidates = std::vector<Candidate>;

constexpr double kCyclesOfInstruction = 0.25;

double share_of_atomics(const CounterPair& pair) {
  using enum Counter;
  return std::max(pair.share(kAtomicCycles, 2 * pair.multiprocessors()),
                  pair.share(kSharedAtomics, 2));
}

double share_of(Resource resource, const CounterPair& pair) {
  using enum Counter;
  const double instructions = pair.share(kInstructions, kCyclesOfInstruction);
  switch (resource) {
    case Resource::kAny:
      return 1;
    case Resource::kLocalMemory:
      return pair.share(kLocalSectors, 0.5);
    case Resource::kFp64: {
      // Conversions from and to doubles go through the unit for special functions.
      const double own = pair.share_by_percent(kFp64Cycles);
      return own > 0.01 ? std::max(own, pair.share(kSpecial, 2)) : 0;
    }
    case Resource::kRequests:
      return pair.added(kRequests) > 0
                 ? std::max(pair.share(kRequests, 4), pair.share(kSectors, 0.5))
                 : 0;
    case Resource::kArithmetic:
      return std::max(instructions, pair.share(kSpecial, 2));
    case Resource::kAtomics:
      return share_of_atomics(pair);
    case Resource::kBarriers:
      return pair.share_of_waiting(kAtBarriers);
    case Resource::kFences:
      return pair.share_of_waiting(kAtFences);
    case Resource::kSleep:
      return pair.share_of_waiting(kAsleep);
    case Resource::kLatency:
      return 0.3;  // No counter shows a wait that was hidden before.
    case Resource::kInstructions:
      return instructions;
  }
  return 0;
}

std::string with_reasons(std::string text, const std::vector<std::string>& reasons) {
  for (const char* joint = ", as "; const std::string& each : reasons) {
    if (!each.empty()) text += std::exchange(joint, ", and ") + each;
  }
  return text;
}

void add_memory_candidates(const CounterPair& pair, const std::string& shared_change,
                           Candidates& all) {
  using enum Counter;
  const double spread_before = pair.was(kSectors) / std::max(pair.was(kRequests), 1.0);
  const double spread = pair.now(kSectors) / std::max(pair.now(kRequests), 1.0);
  if (spread > 1.25 * spread_before && spread_before > 0) {
    all.push_back(
        {fmt::format(
             "its access to memory is uncoalesced: a request touches {:.3g} sectors, from {:.3g}",
             spread, spread_before),
         pair.share(pair.added(kSectors) * (1 - spread_before / spread), 0.5)});
  }
  // Atomics on one address count as conflicts too.
  if (pair.added(kSharedAtomics) < pair.added(kConflicts) / 2) {
    all.push_back(
        {with_reasons("its bank conflicts in shared memory went " + pair.from_to(kConflicts),
                      {shared_change}),
         pair.share(std::min(pair.added(kConflicts), pair.added(kSharedAccesses)), 1)});
  }
  if (pair.share(kSharedAtomics, 2) >= share_of_atomics(pair)) {
    all.push_back({"its atomics on shared memory contend: their accesses went " +
                       pair.from_to(kSharedAtomics),
                   share_of_atomics(pair)});
  } else {
    all.push_back({pair.factor(kAtomics) > kMoved
                       ? "its atomics contend: their requests went " + pair.from_to(kAtomics)
                       : fmt::format("its atomics contend for fewer addresses: the busiest unit "
                                     "has {:.3g} times the work",
                                     pair.factor(kAtomicCycles)),
                   share_of_atomics(pair)});
  }
  const double from_memory =
      pair.added(kMemoryBytes) > 0 ? pair.share_by_percent(kMemoryPercent) : 0;
  all.push_back({fmt::format("it moves more bytes from and to memory: {}, from {}",
                             format_bytes(static_cast<size_t>(pair.now(kMemoryBytes))),
                             format_bytes(static_cast<size_t>(pair.was(kMemoryBytes)))),
                 from_memory, false});
  if (pair.factor(kCacheSectors) > 1.5 * pair.factor(kMemoryBytes))
    all.push_back(
        {fmt::format("it moves {:.3g} times the bytes from and to L2", pair.factor(kCacheSectors)),
         pair.share(kCacheSectors, 1), false});
  all.push_back({fmt::format("it makes {:.3g} times the loads and stores of global memory",
                             pair.factor(kRequests)),
                 std::min(pair.share(kRequests, 2), 0.5), false});
}

void add_warp_candidates(const KernelLaunch& before, const KernelLaunch& after,
                         const CounterPair& pair, Candidates& all) {
  using enum Counter;
  const double threads_before = pair.was(kThreadInstructions) / pair.was(kInstructions);
  const double threads = pair.now(kThreadInstructions) / pair.now(kInstructions);
  if (threads < 0.85 * threads_before && before.block == after.block) {
    all.push_back(
        {fmt::format("its warps diverge: an instruction has {:.3g} active threads, from {:.3g}",
                     threads, threads_before),
         pair.share(pair.now(kInstructions) * (1 - threads / threads_before),
                    kCyclesOfInstruction)});
  }
  const double warps_before = pair.was(kWarpCycles) / pair.was(kCyclesOfAll);
  const double warps = pair.now(kWarpCycles) / pair.now(kCyclesOfAll);
  const std::vector<std::string> reasons{
      launch_change(before, after),
      after.shared_bytes > before.shared_bytes + 1024 ? shared_memory_change(before, after) : "",
      after.registers > std::max(before.registers, 32) ? register_change(before, after) : ""};
  const bool has_reason = std::ranges::count(reasons, "") < std::ssize(reasons);
  if (warps < 0.85 * warps_before) {
    all.push_back(
        {with_reasons(
             fmt::format("its occupancy fell from {:.3g} warps on a multiprocessor to {:.3g}",
                         warps_before, warps),
             reasons),
         0.7 * std::min(std::log(warps_before / warps) / std::log(pair.factor(kCycles)), 1.0),
         has_reason});
  }
  all.push_back({with_reasons(fmt::format("it executes more instructions: {:.3g} times as many",
                                          pair.factor(kInstructions)),
                              {reasons[0]}),
                 pair.share(kInstructions, kCyclesOfInstruction), false});
}

}  // namespace

std::string counter_names() { return fmt::to_string(fmt::join(kMetrics, ",")); }

std::vector<std::string> weighed_changes(const KernelLaunch& before, const KernelLaunch& after,
                                         const GpuCounters& counted_before,
                                         const GpuCounters& counted_after) {
  constexpr double kLeastSlowdown = 1.02;
  constexpr size_t kMostSaid = 3;
  const CounterPair pair(counted_before, counted_after);
  const bool saw_it = pair.factor(Counter::kCycles) > kLeastSlowdown &&
                      pair.multiprocessors() >= 1 && pair.was(Counter::kInstructions) > 0;
  if (!saw_it) return {};
  Candidates all;
  for (const CodeChange& each : code_changes(before, after)) {
    // The count of its code's instructions says less than that of those which ran.
    if (each.costs && !each.is_size)
      all.push_back(
          {each.text, share_of(each.resource, pair), each.resource != Resource::kInstructions});
  }
  add_memory_candidates(pair, shared_memory_change(before, after), all);
  add_warp_candidates(before, after, pair, all);
  std::erase_if(all, [](const Candidate& each) { return !(each.share >= kLeastOfAddedTime); });
  std::ranges::stable_sort(all, std::greater(), &Candidate::weight);
  std::vector<std::string> said;
  for (const Candidate& each : all) {
    if (said.size() < kMostSaid && each.weight() >= all[0].weight() / 3) said.push_back(each.text);
  }
  return said;
}

}  // namespace warpwatch
