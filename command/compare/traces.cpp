#include "command/compare/traces.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "command/compare/quantities.h"
#include "schema/trace.h"
#include "support/summary.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using Rows = std::vector<TraceRow>;

// A card at its power limit moves its clock by this much.
constexpr double kClockNoise = 0.05;
// So that a side with none of a group's rows still has a logarithm.
constexpr double kEmptySumNs = 1;

// Both are zero where the side lacks the row.
double time_of(const TraceRow& row, size_t side) {
  return std::fmax(median(row.sides->runs[side].values()), 0);
}
double calls_of(const TraceRow& row, size_t side) { return row.sides->runs[side].calls(); }

// What is known of its launches besides their names.
std::string signature_of(const Measurement& row) {
  std::string signature;
  for (const KernelLaunch& each : row.kernels)
    signature += fmt::format("{} {} {};", each.code_hash, each.grid, each.block);
  return signature;
}

// Takes the renamed rows out, each with what it replaces. Where as many rows are new as removed,
// and all are alike, they pair in the order of their times.
void take_renamed(Rows& rows, bool by_signature, std::vector<Rows>& groups) {
  std::map<std::pair<double, std::string>, std::array<Rows, 2>> alike;
  std::erase_if(rows, [&](const TraceRow& row) {
    const size_t side = row.sides->runs[0].size() > 0 ? 0 : 1;
    if (row.sides->runs[1 - side].size() > 0) return false;
    const std::string signature = by_signature ? signature_of(row.sides->example()) : "";
    alike[{calls_of(row, side), signature}].at(side).push_back(row);
    return true;
  });
  for (auto& [key, sides] : alike) {
    for (const size_t side : {0, 1}) {
      std::ranges::sort(sides.at(side), {},
                        [&](const TraceRow& row) { return time_of(row, side); });
      if (sides[0].size() != sides[1].size())
        std::ranges::copy(sides.at(side), std::back_inserter(rows));
    }
    for (size_t i = 0; i < sides[0].size() && sides[0].size() == sides[1].size(); ++i)
      groups.push_back({sides[0][i], sides[1][i]});
  }
}

// Empty for a trace that does not say.
std::vector<double> numbers_in(const Run& run, const char* key) {
  std::vector<double> numbers;
  for (const Process& process : run.processes) {
    if (const auto number = parse_number(process.setting(key))) numbers.push_back(*number);
  }
  return numbers;
}

// A neighbour takes turns on the card with the program, so nothing bounds what it costs. One that
// only a few processes had leaves outliers, and those are weighed as such.
Range excused_by_neighbours(const Run& base, const Run& changed, Reasons& reasons) {
  const auto mean_in = [](const Run& run) {
    return arithmetic_mean(numbers_in(run, keys::kOtherProcesses));
  };
  const double more = mean_in(changed) - mean_in(base);
  if (!(std::abs(more) >= 0.5)) return {};
  reasons.add(why::kOtherNeighbours, more > 0 ? changed.label : base.label);
  return more > 0 ? Range{0, HUGE_VAL} : Range{-HUGE_VAL, 0};
}

Range excused_by_clocks(const Run& base, const Run& changed, Reasons& reasons) {
  const std::vector<double> before = numbers_in(base, keys::kSmClockMhz);
  const std::vector<double> after = numbers_in(changed, keys::kSmClockMhz);
  const double slowing = std::log(median(before) / median(after));
  if (!std::isfinite(slowing) || std::abs(slowing) <= kClockNoise) return {};
  const bool fell = slowing > 0;
  if (std::ranges::max(fell ? after : before) >= std::ranges::min(fell ? before : after)) return {};
  const auto throttling = (fell ? changed : base).settings(keys::kThrottling);
  // A faster clock can hide as much as a slower one can cause.
  reasons.push_back({&why::kOtherSmClock,
                     throttling.empty() ? "" : fmt::format(" ({})", *throttling.rbegin()),
                     std::exp(std::abs(slowing)), median(before), median(after)});
  return {std::min(slowing, 0.0), std::max(slowing, 0.0)};
}

// Counts are exact, but one that depends on timing can differ between processes.
void check_rise(const char* name, const std::function<double(const Wall&)>& count,
                Evidence& evidence) {
  const double steps = evidence.base.representative->wall->steps;
  const bool have_same_steps =
      all_have(evidence, [&](auto* each) { return each->wall->steps == steps; });
  const auto counts_in = [&](const Series& side) {
    std::vector<double> counts;
    for (const Measurement* each : side.measurements) {
      const double mean = std::round(100 * count(*each->wall)) / 100;
      // A call that is made only once is a larger share of fewer steps.
      counts.push_back(have_same_steps ? mean : std::floor(mean));
    }
    return counts;
  };
  const double before = std::ranges::max(counts_in(evidence.base));
  const double after = std::ranges::min(counts_in(evidence.changed));
  if (after <= before) return;
  evidence.reasons.push_back({&why::kCountRose, name, NAN, before, after});
  if (evidence.limits.fails_on_rise_of(name)) evidence.reasons.add(why::kPolicyFails);
}

void check_wall(Evidence& evidence) {
  if (!evidence.comparable) return;
  const Measurement& example = *evidence.changed.representative;
  if (example.role == Role::kStartUp && !evidence.limits.fails_on_rise_of(kStartUpName))
    evidence.reasons.add(why::kStartUp);
  if (!all_have(evidence, [](const Measurement* each) { return each->wall != nullptr; })) return;
  for (size_t i = 0; i < kCountNames.size(); ++i)
    check_rise(
        kCountNames.at(i), [&](const Wall& wall) { return wall.step.counts.at(i); }, evidence);
  check_rise(keys::kPeakDeviceBytes, &Wall::peak_device_bytes, evidence);
}

}  // namespace

TraceRules::TraceRules(TraceRow total, Rows parts, Rows walls, const Run& base, const Run& changed,
                       const Conditions& conditions, Reasons& reasons)
    : total_(total), parts_(std::move(parts)), walls_(std::move(walls)) {
  const Range any{-HUGE_VAL, HUGE_VAL};
  for (const Run* run : {&base, &changed}) {
    if (std::ranges::all_of(run->processes, &Process::is_whole)) continue;
    reasons.add(why::kTraceNotWhole, run->label);
    excused_.include(run == &base ? any.most : any.least);
  }
  const auto before = base.settings(keys::kTraceRegion);
  const auto after = changed.settings(keys::kTraceRegion);
  if (before != after && !before.empty() && !after.empty()) {
    reasons.add(why::kOtherRegion, *before.begin() + " against " + *after.begin());
    excused_ = any;
  }
  excused_.include(excused_by_neighbours(base, changed, reasons));
  // Between sides that ran in turn, only their own work can have moved the clock. And whoever
  // compares two models of card wants to see how they differ.
  if (!conditions.in_turn && base.settings(keys::kGpuName) == changed.settings(keys::kGpuName))
    excused_.include(excused_by_clocks(base, changed, reasons));
  // Where the steps are known, they have been accounted for.
  if (!walls_.empty() && std::ranges::none_of(walls_, [](const TraceRow& row) {
        return row.sides->example().is_other_amount;
      }))
    return;
  // Another count of steps shows in most of the rows, and most of the time.
  std::map<bool, std::vector<double>> factors;  // By whether the calls rose.
  std::map<bool, double> times;
  size_t shared = 0;
  for (const TraceRow& row : parts_) {
    const double factor = calls_of(row, 1) / calls_of(row, 0);
    if (!std::isnormal(factor)) continue;
    ++shared;
    if (factor == 1) continue;
    factors[factor > 1].push_back(factor);
    times[factor > 1] += time_of(row, 0);
  }
  for (const auto& [rose, all] : factors) {
    if (2 * all.size() <= shared || 2 * times[rose] <= time_of(total_, 0) ||
        (rose && all.size() < kRowsOfAStep))
      continue;
    reasons.add(why::kOtherWork, NAN, median(all));
    excused_.include(std::log(median(all)));
  }
}

// A row that only some processes have counts with its mean.
Series TraceRules::sum_of(const Rows& members, size_t side) {
  const Series totals = total_.sides->runs[side].where([](auto& each) { return each.value > 0; });
  Series sums;
  for (size_t process = 0; process < totals.size(); ++process) {
    Measurement& sum = sums_.emplace_back(*totals.measurements[process]);
    sum.value = kEmptySumNs;
    for (const TraceRow& row : members) {
      const std::vector<double> values = row.sides->runs[side].values();
      sum.value += values.size() == totals.size() ? values[process]
                                                  : std::reduce(values.begin(), values.end()) /
                                                        static_cast<double>(totals.size());
    }
    sums.add(sum);
  }
  return sums;
}

void TraceRules::validate(const Conditions& conditions, std::vector<Evidence>& evidence) {
  Rows selected;
  Rows moved;
  std::ranges::copy_if(parts_, std::back_inserter(selected),
                       [](auto& row) { return row.place.has_value(); });
  std::ranges::copy_if(parts_, std::back_inserter(moved), [](auto& row) {
    return calls_of(row, 0) != calls_of(row, 1) || (time_of(row, 0) > 0) != (time_of(row, 1) > 0);
  });
  std::vector<Rows> groups;
  take_renamed(moved, true, groups);
  take_renamed(moved, false, groups);
  groups.push_back(moved);
  double whole = time_of(total_, 0);
  if (!total_.place) {
    groups.push_back(selected);
    whole = 0;
    for (const TraceRow& row : selected) whole += time_of(row, 0);
  }
  const auto adjust = [&](Evidence& each) {
    if (each.limits.floor_ns == 0)
      each.limits.floor_ns = kShareThatMatters * each.limits.threshold * whole;
    each.excused.include(excused_);
  };
  if (total_.place) selected.push_back(total_);
  for (const TraceRow& row : selected) {
    Evidence& own = evidence[row.place.value_or(0)];
    adjust(own);
    if (own.comparable && calls_of(row, 0) != calls_of(row, 1))
      own.reasons.add(why::kOtherCalls, NAN, calls_of(row, 0), calls_of(row, 1));
  }
  for (const TraceRow& row : walls_) {
    if (!row.place) continue;
    evidence[*row.place].excused.include(excused_);
    check_wall(evidence[*row.place]);
  }
  for (Rows& members : groups) {
    const auto grown = std::ranges::max_element(members, {}, [](const TraceRow& row) {
      return row.place ? time_of(row, 1) - time_of(row, 0) : -HUGE_VAL;
    });
    if (grown == members.end() || !grown->place) continue;
    const Limits limits = evidence[grown->place.value_or(0)].limits;
    evidence.push_back(
        warpwatch::validate(sum_of(members, 0), sum_of(members, 1), limits, conditions));
    evidence.back().limits.warn_only = false;
    evidence.back().excused.include(excused_);
    groups_[evidence.size() - 1] = std::move(members);
  }
}

void TraceRules::pass_on(const std::function<Decision(size_t)>& decision_at,
                         std::vector<Evidence>& evidence) const {
  for (const auto& [place, members] : groups_) {
    const Decision group = decision_at(place);
    const double before = median(evidence[place].base.values()) - kEmptySumNs;
    const double after = median(evidence[place].changed.values()) - kEmptySumNs;
    for (const TraceRow& row : members) {
      if (!row.place || time_of(row, 1) <= time_of(row, 0)) continue;
      Reasons& reasons = evidence[*row.place].reasons;
      if (group.fails || group.open)
        reasons.add(group.fails ? why::kGroupSlower : why::kGroupOpen, NAN, before, after);
      else if (reasons.has(why::kOtherCalls) && members.size() > 1)
        reasons.add(why::kCallsMoved);
    }
  }
  const auto is_faster = [&](const TraceRow& row) {
    return row.place && decision_at(*row.place).verdict == Verdict::kFaster;
  };
  const auto pardon = [&](const TraceRow& row, const Code& code) {
    if (row.place && time_of(row, 1) > 0) evidence[*row.place].reasons.add(code);
  };
  Rows totals = walls_;
  std::erase_if(totals,
                [](const TraceRow& row) { return row.sides->example().role != Role::kWall; });
  const bool is_total_faster = is_faster(total_);
  if (!is_total_faster && (totals.empty() || !std::ranges::all_of(totals, is_faster))) return;
  for (const TraceRow& row : parts_)
    pardon(row, is_total_faster ? why::kTotalFaster : why::kWallFaster);
  if (!is_total_faster) pardon(total_, why::kWallFaster);
}

}  // namespace warpwatch
