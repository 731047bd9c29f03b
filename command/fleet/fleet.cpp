#include "command/fleet/fleet.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <ranges>

#include "command/compare/decide.h"
#include "command/explain/wording.h"
#include "command/fleet/common_change.h"
#include "command/fleet/pairing.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr const char* kPowerLimit = "power_limit_watts";
// A smaller difference from the other cards is no cause.
constexpr double kLowClock = 0.97;
constexpr double kMoreThrottled = 0.25;
constexpr int kEnoughOthers = 32;

// A card while it is judged.
struct Member : JudgedCard {
  const CardRecord *now, *before = nullptr;
};

using Members = std::vector<Member*>;

std::string commonest(const Members& members, const char* key) {
  std::map<std::string, int> counts;
  for (const Member* each : members) ++counts[each->now->setting(key)];
  counts.erase("");
  const auto most = std::ranges::max_element(counts, {}, [](auto& each) { return each.second; });
  return most == counts.end() ? "" : most->first;
}

void require_same_load(const std::vector<const FleetRecords*>& sides) {
  std::map<std::string, Run> by_load;
  std::vector<const Run*> runs;
  for (const FleetRecords* side : sides) {
    for (const CardRecord& card : side->cards) {
      const std::string kind = card.setting(keys::kLoad) + card.setting(keys::kResultsFormat);
      if (!by_load.contains(kind)) runs.push_back(&(by_load[kind] = {card.file, {{card.context}}}));
    }
  }
  require_one_load(runs);
}

// Why its recording cannot be judged.
Reasons trouble_of(const CardRecord& card, const JudgeOptions& options) {
  auto failures = card.failures;
  std::erase_if(failures, [&](const auto& failure) {
    return failure.first != kWholeProgram && (!options.filter.matches(failure.first) ||
                                              options.policy.limits_for(failure.first).warn_only);
  });
  Reasons reasons;
  if (card.is_awaited) {
    reasons.add(why::kMissing, fmt::format("its recording, {}, has not finished",
                                           std::filesystem::path(card.file).filename().string()));
  } else if (!failures.empty()) {
    reasons.add(why::kError, failures.begin()->first + ": " + failures.begin()->second);
    if (failures.size() > 1)
      reasons.add(why::kError, fmt::format("{} more failed", failures.size() - 1));
  } else if (card.rows.empty()) {
    reasons.add(why::kError, "its file has no benchmarks");
  }
  return reasons;
}

// The upgrade is to the version that most of the cards which changed now have.
void find_upgrade(const Members& members) {
  for (const auto& [key, title] : keys::kHeadlines | std::views::drop(1)) {
    const auto changed = [name = key](const Member* each) {
      return each->before != nullptr && !each->before->setting(name).empty() &&
             each->before->setting(name) != each->now->setting(name);
    };
    Members moved;
    std::ranges::copy_if(members, std::back_inserter(moved), changed);
    const std::string target = commonest(moved, key);
    const std::string usual = target.empty() ? commonest(members, key) : target;
    for (Member* each : members) {
      const std::string own = each->now->setting(key);
      if (own.empty()) continue;
      const bool lags = !target.empty() && own != target && !changed(each);
      if (!target.empty()) each->upgraded = each->upgraded.value_or(true) && !lags;
      if (lags)
        each->reasons.add(why::kNotUpgraded, fmt::format("{} {}, and not {}", title, own, target));
      else if (own != usual)
        each->reasons.add(why::kOtherVersion,
                          fmt::format("{} {}, where most have {}", title, own, usual));
    }
  }
}

// The median of a few of the other cards is enough.
double of_others(const Member& member, const Members& model, double CardRecord::* field) {
  std::vector<double> values;
  for (const Member* each : model | std::views::take(kEnoughOthers)) {
    if (each != &member && std::isfinite(each->now->*field)) values.push_back(each->now->*field);
  }
  return median(values);
}

void explain_power(Member& member, const Members& model, const std::string& usual_limit) {
  const CardRecord& card = *member.now;
  std::vector<std::string> signs;
  if (const std::string limit = card.setting(kPowerLimit); !limit.empty() && limit != usual_limit)
    signs.push_back(fmt::format("its limit is {} W, and that of most {} W", limit, usual_limit));
  if (card.throttled_share >
      of_others(member, model, &CardRecord::throttled_share) + kMoreThrottled)
    signs.emplace_back("it is throttled where the others are not");
  const double clock = card.sm_clock_mhz / of_others(member, model, &CardRecord::sm_clock_mhz);
  if (clock < kLowClock)
    signs.push_back(fmt::format("its clock is {:.0f}% below the others'", 100 * (1 - clock)));
  if (!signs.empty()) member.reasons.add(why::kPowerOrHeat, fmt::to_string(fmt::join(signs, ", ")));
}

// What of its results was not compared. A trace that did less work than the others could hide any
// slowdown.
void check_coverage(Member& member, bool is_alone, double usual_calls, const Limits& limits) {
  if (const size_t lacking = std::max(member.lacking, member.lost); lacking > 0) {
    member.reasons.add(
        member.lost > 0 || lacking > member.compared ? why::kNotCompared : why::kLacksSome,
        fmt::format("it lacks {} that other cards ran", counted(lacking, "benchmark")));
  } else if (member.compared == 0 && member.before != nullptr) {
    member.reasons.add(why::kNotCompared, "none of its benchmarks has an earlier result");
  } else if (member.compared == 0) {
    member.reasons.add(why::kOnlyCard, is_alone ? "there is no other card of its model"
                                                : "it has no result that another card has");
  }
  if (member.now->lost_records || (member.before != nullptr && member.before->lost_records))
    member.reasons.add(why::kNotCompared, "its trace has lost records");
  if (const double calls = member.now->traced_calls;
      calls > 0 && calls * (1 + limits.threshold) < usual_calls)
    member.reasons.add(
        why::kNotCompared,
        fmt::format("it made {:.2g} times the calls of the others", calls / usual_calls));
}

// A card that has an earlier recording is set against itself, and any other against the rest.
void judge_model(const Members& model, const JudgeOptions& options, const ReadCard& read_card,
                 size_t fleet_size, Fleet& fleet) {
  std::vector<Peer> now;
  std::vector<Peer> earlier;
  std::vector<Peer> pairs;
  for (const Member* each : model) {
    now.push_back({each->now});
    if (each->before == nullptr) continue;
    earlier.push_back({each->before});
    pairs.push_back({each->now, each->before, each->upgraded != false});
  }
  const auto among_others = find_outliers(now, options, fleet_size);
  // Only to say whether a card that is behind the others was so before.
  if (std::ranges::none_of(among_others, &Standing::is_slow)) earlier.clear();
  const auto were = find_outliers(earlier, options, fleet_size);
  auto changes = find_outliers(pairs, options, fleet_size);
  if (auto common = common_change(pairs, changes, options, read_card)) {
    if (common->comparison.fails()) changes = find_outliers(pairs, options, fleet_size, true);
    fleet.changes.push_back(std::move(*common));
  }
  for (size_t i = 0, pair = 0; i < model.size(); ++i) {
    const bool is_paired = model[i]->before != nullptr;
    static_cast<Standing&>(*model[i]) = is_paired ? changes[pair++] : among_others[i];
    if (among_others[i].is_slow() && model[i]->odd.empty() && model[i]->upgraded != false)
      model[i]->reasons.add(why::kBehindOthers,
                            were[pair - 1].is_slow() ? "as it was before" : "as they gained more");
  }
  const std::string usual_limit = commonest(model, kPowerLimit);
  std::vector<double> calls;
  for (const Member* each : model) calls.push_back(each->now->traced_calls);
  const double usual_calls = median(calls);
  for (Member* each : model) {
    if (!each->odd.empty()) explain_power(*each, model, usual_limit);
    check_coverage(*each, model.size() == 1, usual_calls, options.policy.limits);
  }
}

// Its worst group stands for the card.
void decide_on(Member& card, const JudgeOptions& options) {
  card.host = card.now->setting(keys::kHostName);
  card.uuid = card.now->setting(keys::kGpuUuid);
  if (card.uuid.empty() && card.before != nullptr) card.uuid = card.before->setting(keys::kGpuUuid);
  card.model = card.now->setting(keys::kGpuName);
  card.file = card.now->file;
  for (const Oddity& each : card.odd)
    card.worsening = std::max(card.worsening, options.metric.worsening(std::log(each.ratio)));
  // The groups have had their own thresholds.
  Estimated worst{.significant = card.is_slow()};
  worst.margin = 0;
  worst.worsening = card.worsening;
  static_cast<Decision&>(card) =
      decide({.limits = options.policy.limits, .reasons = card.reasons}, worst, options.metric);
}

}  // namespace

std::string JudgedCard::account() const {
  std::vector<std::string> parts;
  parts.reserve(odd.size() + 1);
  for (const Oddity& each : odd) {
    parts.push_back(fmt::format("{}{} {} ({}{})", kAspectNames.at(static_cast<size_t>(each.aspect)),
                                each.family.empty() ? "" : " in " + each.family,
                                format_change(each.ratio), counted(each.benchmarks, "benchmark"),
                                each.is_sure ? "" : ", as a healthy card may be"));
  }
  parts.push_back(note_of(*this));
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, "; "));
}

Conclusion Fleet::conclusion() const {
  std::set<Conclusion> found;
  for (const CommonChange& each : changes) found.insert(each.comparison.conclusion());
  if (found.contains(Conclusion::kFail) || std::ranges::any_of(cards, &JudgedCard::fails))
    return Conclusion::kFail;
  const bool is_open =
      found.contains(Conclusion::kInconclusive) || std::ranges::any_of(cards, &JudgedCard::open);
  return is_open ? Conclusion::kInconclusive : Conclusion::kPass;
}

std::string Fleet::summary() const {
  std::map<std::pair<ptrdiff_t, std::string>, size_t> counts;
  for (const JudgedCard& card : cards) {
    if (card.verdict == Verdict::kUnsure && card.upgraded == false)
      ++counts[{-2, "not upgraded"}];
    else if (card.verdict == Verdict::kUnsure && card.open)
      ++counts[{-1, "not compared"}];
    else
      ++counts[{card.place() - kCardVerdicts.begin(), card.verdict_name()}];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    parts.push_back(fmt::format("{} {}", count, kind.second));
  const bool regressed = cards.size() > 1 && std::ranges::any_of(changes, &Comparison::fails,
                                                                 &CommonChange::comparison);
  return fmt::format("{}: {}{}", name_of(conclusion()), fmt::join(parts, ", "),
                     regressed ? "; and a regression that the cards share" : "");
}

Fleet judge_fleet(const FleetRecords& before, const FleetRecords& after,
                  const JudgeOptions& options, const ReadCard& read_card) {
  require_same_load({&before, &after});
  Fleet fleet{after.label, before.label, options.metric};
  Cards earlier = distinct_cards(before, fleet.warnings);
  const Cards cards = distinct_cards(after, fleet.warnings);
  const Cards partners = take_partners(cards, earlier);
  std::deque<Member> members;
  Members sound;
  std::map<std::string, Members> models;
  for (size_t i = 0; i < cards.size(); ++i) {
    Member& member = members.emplace_back(Member{{}, cards[i], partners[i]});
    member.reasons = trouble_of(*cards[i], options);
    if (!member.reasons.empty()) continue;
    if (partners[i] != nullptr && (partners[i]->is_awaited || partners[i]->rows.empty()))
      member.before = nullptr;
    if (!before.cards.empty() && member.before == nullptr)
      member.reasons.add(why::kNotCompared, "it has no earlier results");
    models[cards[i]->setting(keys::kGpuName)].push_back(sound.emplace_back(&member));
  }
  for (const CardRecord* gone : earlier)
    members.emplace_back(Member{{}, gone})
        .reasons.add(why::kMissing, "it is only in " + before.label);
  find_upgrade(sound);
  for (const auto& [name, model] : models)
    judge_model(model, options, read_card, cards.size(), fleet);
  for (Member& each : members) decide_on(each, options);
  std::ranges::move(members, std::back_inserter(fleet.cards));
  std::ranges::stable_sort(fleet.cards, {}, [](const JudgedCard& card) {
    return std::tuple(card.place(), -card.worsening, std::string_view(card.host));
  });
  return fleet;
}

}  // namespace warpwatch
