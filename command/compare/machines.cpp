#include "command/compare/machines.h"

#include <fmt/format.h>

#include <filesystem>

#include "command/statistics/statistics.h"
#include "support/input_error.h"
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

Range up_to(double change) {
  return {std::min(kMargin * change, 0.0), std::max(kMargin * change, 0.0)};
}

std::set<std::string> known(const Run& run, const char* key) {
  std::set<std::string> values = run.settings(key);
  values.erase(kNotInUse);
  return values;
}

bool agree_on(const Run& base, const Run& changed, std::initializer_list<const char*> keys) {
  return std::ranges::all_of(
      keys, [&](const char* key) { return known(base, key) == known(changed, key); });
}

// Only where both sides say.
bool differ_in(const Run& base, const Run& changed, const char* key) {
  return !known(base, key).empty() && !known(changed, key).empty() &&
         !agree_on(base, changed, {key});
}

std::set<std::string> program_names(const Run& run) {
  std::set<std::string> names;
  for (const std::string& path : run.settings(keys::kExecutable))
    names.insert(std::filesystem::path(path).filename());
  return names;
}

LogSummary probe_of(const Run& run, const char* key) {
  std::vector<double> values;
  for (const Process& process : run.processes) {
    if (const double value = parse_number(process.setting(key)).value_or(0); value > 0)
      values.push_back(value);
  }
  return summarise_logs(values);
}

// Zero unless it stands out from the probe's noise.
double change_of_probe(const Run& base, const Run& changed, const char* key, double least) {
  const LogSummary before = probe_of(base, key);
  const LogSummary after = probe_of(changed, key);
  if (before.count == 0 || after.count == 0) return 0;
  const Difference found = difference(before, after, {.assumed = least});
  return std::abs(found.estimate) > std::max(least, 2 * found.standard_error()) ? found.estimate
                                                                                : 0;
}

double larger_change(double one, double other) {
  return std::abs(one) > std::abs(other) ? one : other;
}

}  // namespace

MachineChange::MachineChange(const Run& base, const Run& changed,
                             const std::vector<Aligned>& benchmarks, const Metric& metric) {
  // Probes from another compiler measure the compiler.
  if (known(base, keys::kResultsFormat).empty() ||
      !agree_on(base, changed, {keys::kCompiler, keys::kBuildType}))
    return;
  // Whoever compares two models of card wants to see how they differ.
  if (differ_in(base, changed, keys::kGpuName)) return;
  if (probe_of(base, keys::kProbeHostCpu).count > 0 &&
      probe_of(changed, keys::kProbeHostCpu).count > 0) {
    read_host_probes(base, changed);
    read_card_probes(base, changed);
  } else if (program_names(base) == program_names(changed) &&
             agree_on(base, changed, {keys::kVersion, keys::kArchitectures})) {
    read_host_variants(benchmarks, metric);
  }
  const bool other_card = differ_in(base, changed, keys::kGpuUuid);
  if (other_card || differ_in(base, changed, keys::kCpuModel)) {
    link_.include({-kOtherHost, kOtherHost});
    // On a host that is clearly faster, a call that only computes is no slower, and vice versa.
    cpu_.include({cpu_.most - kOtherHost, cpu_.least + kOtherHost});
  }
  if (other_card) {
    card_.include({-kOtherCard, kOtherCard});
    statements_.emplace_back(
        "The card is another of the same model, and such cards can differ by a quarter on a single "
        "benchmark.");
  }
}

void MachineChange::read_host_probes(const Run& base, const Run& changed) {
  const auto read = [&](const char* key, Range& range) {
    const double change = change_of_probe(base, changed, key, kLeastHostChange);
    range.include(up_to(change));
    return change;
  };
  state("host", read(keys::kProbeHostCpu, cpu_));
  state("host's operating system", read(keys::kProbeHostSystem, cpu_));
  state("host's memory", larger_change(read(keys::kProbeHostMemory, host_memory_),
                                       read(keys::kProbeHostPaging, paging_)));
  state("link to the card", read(keys::kProbeLink, link_));
}

void MachineChange::read_card_probes(const Run& base, const Run& changed) {
  for (const auto& [key, part] : {std::pair{keys::kProbeCardMemory, "card's memory"},
                                  {keys::kProbeCardArithmetic, "card's arithmetic"}}) {
    const double change = change_of_probe(base, changed, key, kLeastCardChange);
    card_.include(up_to(change));
    state(part, change);
  }
}

// They never touch CUDA. A change to one family's code must not pass for the machine's, so they
// have to agree across families.
void MachineChange::read_host_variants(const std::vector<Aligned>& benchmarks,
                                       const Metric& metric) {
  std::vector<double> changes;
  std::map<std::string, std::vector<double>> by_family;
  for (const auto& [name, sides] : benchmarks) {
    const double change = (metric.is_time() ? 1 : -1) *
                          std::log(median(sides[1].values()) / median(sides[0].values()));
    if (!std::isfinite(change) || sides[0].representative->parts.variant != "host" ||
        !sides[0].representative->on_host_clock)
      continue;
    changes.push_back(change);
    by_family[sides[0].representative->parts.family].push_back(change);
  }
  const double typical = median(changes);
  const auto agreeing = std::ranges::count_if(
      by_family, [&](const auto& family) { return median(family.second) / typical > 0.5; });
  if (agreeing < 2 || std::abs(typical) <= kLeastHostChange) return;
  cpu_ = up_to(typical);
  state("host", typical);
  // Those that wait for memory can differ far more. The second largest says by how much, so that no
  // single one excuses itself.
  std::ranges::sort(changes);
  host_memory_ = up_to(typical > 0 ? changes[changes.size() - 2] : changes[1]);
}

void MachineChange::state(const char* part, double change) {
  if (change == 0) return;
  statements_.push_back(fmt::format("The {} was {:.0f}% {}; only what goes beyond that counts.",
                                    part, 100 * std::expm1(std::abs(change)),
                                    change > 0 ? "slower" : "faster"));
}

Range MachineChange::explains(const Measurement& benchmark, const Metric& metric) const {
  if (benchmark.clock.empty()) return {};
  Range range = benchmark.on_host_clock ? cpu_ : card_;
  const bool is_long =
      metric.is_time() ? benchmark.value > kLong : benchmark.bytes >= kBeyondCaches;
  if (benchmark.on_host_clock && benchmark.bytes > 0) range.include(link_);
  if (benchmark.crosses_link || (benchmark.on_host_clock && is_long)) {
    for (const Range& part : {paging_, link_, card_}) range.include(part);
    if (benchmark.bytes >= kBeyondCaches) range.include(host_memory_);
  }
  return metric.is_time() ? range : Range{-range.most, -range.least};
}

void require_one_load(const std::vector<const Run*>& runs) {
  std::map<std::string, std::string> first_with;
  for (const Run* run : runs) {
    for (const Process& process : run->processes) {
      const std::string load = process.setting(keys::kLoad);
      // Results from before the flag have no such key. Another program's may mean anything by it.
      if (load == kSustained || load == kBurst) first_with.try_emplace(load, run->label);
      if (load.empty() && process.context.contains(keys::kResultsFormat))
        first_with.try_emplace(kBurst, run->label);
    }
  }
  if (first_with.size() < 2) return;
  throw InputError(
      fmt::format("{} has burst load and {} has sustained load, which cannot be compared; run both "
                  "with the same --load",
                  first_with[kBurst], first_with[kSustained]));
}

}  // namespace warpwatch
