#include "command/compare/machines.h"

#include "command/statistics/t_test.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// Smaller changes of a probe are its own noise.
constexpr double kLeastHostChange = 0.03;
constexpr double kLeastCardChange = 0.01;
// Some benchmarks feel a slower machine more than the probes do.
constexpr double kMargin = 1.25;
// Between two machines whose probes agree, single benchmarks still differ by this much.
constexpr double kOtherHost = 0.1;
constexpr double kOtherCard = 0.03;
// A call on the host that takes longer than this may be waiting for pages, the link or the card.
constexpr double kLong = 100e3;
// One that moves this much may also be waiting for the host's memory.
constexpr double kBeyondCaches = 1e6;

// Only where both sides say, and no process of one is like a process of the other.
bool differ_in(const Run& base, const Run& changed, const char* key) {
  const auto before = base.settings(key);
  const auto after = changed.settings(key);
  return !before.empty() && !after.empty() &&
         std::ranges::find_first_of(before, after) == before.end();
}

std::string program_of(const Run& run) {
  return run.processes.empty() ? "" : program_in(run.processes[0].context).filename();
}

LogSummary probe_of(const Run& run, const char* key) {
  std::vector<double> values;
  for (const Process& process : run.processes) {
    if (const double value = parse_number(process.setting(key)).value_or(0); value > 0)
      values.push_back(value);
  }
  return summarise_logs(values);
}

}  // namespace

MachineChange::MachineChange(const Run& base, const Run& changed,
                             const std::vector<Aligned>& benchmarks, const Metric& metric) {
  const auto agree_on = [&](auto... keys) {
    return ((base.settings(keys) == changed.settings(keys)) && ...);
  };
  // Probes from another compiler measure the compiler, and whoever compares two models of card
  // wants to see how they differ.
  if (base.settings(keys::kResultsFormat).empty() || !agree_on(keys::kCompiler, keys::kBuildType) ||
      differ_in(base, changed, keys::kGpuName))
    return;
  const bool other_card = differ_in(base, changed, keys::kGpuUuid);
  const bool is_another = other_card || differ_in(base, changed, keys::kCpuModel);
  if (probe_of(base, keys::kProbeHostCpu).count > 0) {
    read_probes(base, changed, is_another);
  } else if (program_of(base) == program_of(changed) &&
             agree_on(keys::kVersion, keys::kArchitectures)) {
    read_host_variants(benchmarks, metric);
  }
  if (!is_another) return;
  link_.include({-kOtherHost, kOtherHost});
  // On a host that is clearly faster, a call that only computes is no slower, and vice versa.
  cpu_.include({cpu_.most - kOtherHost, cpu_.least + kOtherHost});
  if (!other_card) return;
  card_.include({-kOtherCard, kOtherCard});
  reasons.add(why::kOtherCard);
}

void MachineChange::read_probes(const Run& base, const Run& changed, bool is_another) {
  for (const auto& [key, part, range] :
       {std::tuple{keys::kProbeHostCpu, "host", &cpu_},
        {keys::kProbeHostSystem, "host's operating system", &cpu_},
        {keys::kProbeHostMemory, "host's memory", &host_memory_},
        {keys::kProbeHostPaging, "host's paging", &link_},
        {keys::kProbeLink, "link to the card", &link_},
        {keys::kProbeCardMemory, "card's memory", &card_},
        {keys::kProbeCardArithmetic, "card's arithmetic", &card_}}) {
    const Difference moved = pooled_difference(probe_of(base, key), probe_of(changed, key));
    const double least = range == &card_ ? kLeastCardChange : kLeastHostChange;
    // Where a side lacks the probe, the error is infinite.
    if (!(std::abs(moved.estimate) > std::max(2 * moved.standard_error(), least))) continue;
    const bool excuses = range == &card_ ? differ_in(base, changed, keys::kGpuUuid) : is_another;
    if (excuses) range->include(kMargin * moved.estimate);
    // Cards of one model agree closely, so one that is much slower may owe that to its driver.
    const Code& excuse = range == &card_ ? why::kCardExcuses : why::kProbeExcuses;
    reasons.push_back({excuses ? &excuse : &why::kProbeMoved, part, std::exp(moved.estimate)});
  }
}

// For results from before the probes. These never touch CUDA. A change to one family's code must
// not pass for the machine's, so they have to agree across families.
void MachineChange::read_host_variants(const std::vector<Aligned>& benchmarks,
                                       const Metric& metric) {
  std::vector<double> changes;
  std::map<std::string, std::vector<double>> by_family;
  for (const auto& [name, sides] : benchmarks) {
    const double change = (metric.is_time() ? 1 : -1) *
                          std::log(median(sides[1].values()) / median(sides[0].values()));
    if (!std::isfinite(change) || sides[0].representative->parts.variant != "host" ||
        sides[0].representative->timing != Timing::kHost)
      continue;
    changes.push_back(change);
    by_family[sides[0].representative->parts.family].push_back(change);
  }
  const double typical = median(changes);
  const auto agreeing = std::ranges::count_if(
      by_family, [&](const auto& family) { return median(family.second) / typical > 0.5; });
  if (agreeing < 2 || std::abs(typical) <= kLeastHostChange) return;
  cpu_.include(kMargin * typical);
  reasons.push_back({&why::kProbeExcuses, "host", std::exp(typical)});
  // Those that wait for memory can differ far more. The second largest says by how much, so that no
  // single one excuses itself.
  std::ranges::sort(changes);
  host_memory_.include(kMargin * (typical > 0 ? changes[changes.size() - 2] : changes[1]));
}

Range MachineChange::explains(const Measurement& benchmark, const Metric& metric) const {
  if (benchmark.timing == Timing::kUnknown) return {};
  Range range = benchmark.timing == Timing::kHost ? cpu_ : card_;
  const bool may_wait = benchmark.bytes > 0 || (metric.is_time() && benchmark.value > kLong);
  if (benchmark.timing == Timing::kLink || (benchmark.timing == Timing::kHost && may_wait)) {
    // Mapping and pinning pages touches a part of them.
    const double share = benchmark.bytes >= kBeyondCaches ? 1 : 0.2;
    range.include(
        {link_.least + share * host_memory_.least, link_.most + share * host_memory_.most});
    range.include(card_);
  }
  return metric.is_time() ? range : Range{-range.most, -range.least};
}

}  // namespace warpwatch
