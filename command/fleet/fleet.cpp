#include "command/fleet/fleet.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "command/explain/wording.h"
#include "command/fleet/common_change.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using Cards = std::vector<const CardRecord*>;

constexpr const char* kPowerLimit = "power_limit_watts";
// A clock that is lower by less than this is no cause.
constexpr double kLowClock = 0.97;

std::string file_name(const CardRecord& card) {
  return std::filesystem::path(card.file).filename();
}

std::string commonest(const Cards& cards, const char* key) {
  std::map<std::string, int> counts;
  for (const CardRecord* card : cards) ++counts[card->setting(key)];
  counts.erase("");
  const auto most = std::ranges::max_element(counts, {}, [](auto& each) { return each.second; });
  return most == counts.end() ? "" : most->first;
}

void require_same_load(const std::vector<const FleetRecords*>& sides) {
  std::deque<Run> runs;
  std::vector<const Run*> pointers;
  for (const FleetRecords* side : sides) {
    for (const CardRecord& card : side->cards)
      pointers.push_back(&runs.emplace_back(Run{card.file, {{card.context}}}));
  }
  require_one_load(pointers);
}

// A card that was recorded twice counts once, with the later file by name.
Cards distinct_cards(const FleetRecords& records, std::vector<std::string>& warnings) {
  std::ranges::copy(records.warnings, std::back_inserter(warnings));
  Cards cards;
  std::map<std::string, size_t> places;
  for (const CardRecord& card : records.cards) {
    const auto [place, is_new] = places.try_emplace(card.setting(keys::kGpuUuid), cards.size());
    if (is_new || place->first.empty()) {
      cards.push_back(&card);
      continue;
    }
    warnings.push_back(fmt::format("left out {}, as {} is of the same card",
                                   cards[place->second]->file, card.file));
    cards[place->second] = &card;
  }
  return cards;
}

JudgedCard begin(const CardRecord& card, const JudgeOptions& options) {
  JudgedCard judged{card.setting(keys::kHostName), card.setting(keys::kGpuUuid),
                    card.setting(keys::kGpuName), card.file};
  auto failures = card.failures;
  std::erase_if(failures, [&](const auto& failure) {
    return failure.first != kWholeProgram && (!options.filter.matches(failure.first) ||
                                              options.policy.limits_for(failure.first).warn_only);
  });
  if (card.is_awaited) {
    judged.verdict = CardVerdict::kMissing;
    judged.notes.push_back(fmt::format("its recording, {}, has not finished", file_name(card)));
  } else if (!failures.empty()) {
    judged.verdict = CardVerdict::kFailed;
    judged.notes.push_back(
        fmt::format("{}: {}", failures.begin()->first, failures.begin()->second));
    if (failures.size() > 1)
      judged.notes.push_back(fmt::format("{} more failed", failures.size() - 1));
  }
  return judged;
}

void worsen(JudgedCard& judged, CardVerdict verdict, std::string note = "") {
  judged.verdict = std::min(judged.verdict, verdict);
  if (!note.empty()) judged.notes.push_back(std::move(note));
}

bool is_sure(const Standing& standing) {
  return std::ranges::any_of(standing.odd, &Oddity::is_sure);
}

// The cards of one model, with their verdicts.
class Model {
 public:
  void add(const CardRecord& card, const CardRecord* before, JudgedCard& judged) {
    cards_.push_back(&card);
    earlier_.push_back(before);
    verdicts_.push_back(&judged);
  }

  // A card that has an earlier recording is judged by its change alone.
  void judge(const Catalogue& catalogue, const JudgeOptions& options, size_t fleet_size) {
    usual_power_limit_ = commonest(cards_, kPowerLimit);
    find_upgrade();
    std::vector<Peer> all;
    std::vector<Peer> paired;
    for (size_t i = 0; i < cards_.size(); ++i) {
      all.push_back({cards_[i]});
      if (earlier_[i] != nullptr)
        paired.push_back({cards_[i], earlier_[i], verdicts_[i]->upgraded == false});
    }
    const auto among_others = find_outliers(all, catalogue, options, fleet_size);
    const auto changes = find_outliers(paired, catalogue, options, fleet_size);
    for (size_t i = 0, pair = 0; i < cards_.size(); ++i) {
      const Standing& standing = earlier_[i] != nullptr ? changes[pair++] : among_others[i];
      conclude(standing, *cards_[i], *verdicts_[i]);
      if (is_sure(among_others[i]) && standing.odd.empty() && verdicts_[i]->upgraded != false)
        verdicts_[i]->notes.emplace_back("slower than the others, as it was before");
      compared_ += standing.compared;
      // A card that a regression spared must not hide that most cards have it.
      if (earlier_[i] != nullptr && verdicts_[i]->verdict >= CardVerdict::kUnsure &&
          verdicts_[i]->upgraded != false && !standing.does_better)
        ordinary_.push_back({cards_[i], earlier_[i]});
    }
  }

  [[nodiscard]] size_t compared() const { return compared_; }

  // Those that did as the others did.
  [[nodiscard]] const std::vector<Peer>& ordinary_pairs() const { return ordinary_; }

 private:
  // The upgrade is to the version that most of the cards which changed now have.
  void find_upgrade() {
    for (const auto& [key, title] : keys::kHeadlines) {
      Cards changed;
      for (size_t i = 0; i < cards_.size(); ++i) {
        if (earlier_[i] != nullptr && !earlier_[i]->setting(key).empty() &&
            earlier_[i]->setting(key) != cards_[i]->setting(key))
          changed.push_back(cards_[i]);
      }
      const std::string target = commonest(changed, key);
      const std::string usual = commonest(cards_, key);
      for (size_t i = 0; i < cards_.size(); ++i) {
        JudgedCard& judged = *verdicts_[i];
        const std::string own = cards_[i]->setting(key);
        if (own.empty()) continue;
        if (target.empty()) {
          if (own != usual)
            judged.notes.push_back(fmt::format("{} {}, where most have {}", title, own, usual));
          continue;
        }
        judged.upgraded = judged.upgraded.value_or(true) && own == target;
        if (own != target)
          worsen(judged, CardVerdict::kUnsure,
                 fmt::format("not upgraded: {} {}, and not {}", title, own, target));
      }
    }
  }

  void conclude(const Standing& standing, const CardRecord& card, JudgedCard& judged) const {
    judged.odd = standing.odd;
    if (is_sure(standing))
      std::erase_if(judged.odd, [](const Oddity& each) { return !each.is_sure; });
    if (!judged.odd.empty()) {
      worsen(judged, is_sure(standing) ? CardVerdict::kSlow : CardVerdict::kUnsure);
      explain_power(standing, card, judged);
    }
    if (judged.verdict < CardVerdict::kSlow) return;
    if (standing.compared == 0) {
      worsen(judged, CardVerdict::kUnsure,
             cards_.size() == 1 ? "there is no other card of its model"
                                : "it has no result that another card has");
    } else if (standing.lacking > 0) {
      worsen(judged, CardVerdict::kUnsure,
             fmt::format("it lacks {} of the benchmarks that most cards ran", standing.lacking));
    }
  }

  void explain_power(const Standing& standing, const CardRecord& card, JudgedCard& judged) const {
    std::vector<std::string> signs;
    if (const std::string limit = card.setting(kPowerLimit);
        !limit.empty() && limit != usual_power_limit_)
      signs.push_back(
          fmt::format("its limit is {} W, and that of most {} W", limit, usual_power_limit_));
    if (standing.throttles_more) signs.emplace_back("it is throttled where the others are not");
    if (standing.clock_ratio < kLowClock)
      signs.push_back(
          fmt::format("its clock is {:.0f}% below the others'", 100 * (1 - standing.clock_ratio)));
    if (!signs.empty())
      judged.notes.push_back(fmt::format("power or heat: {}", fmt::join(signs, ", ")));
  }

  Cards cards_, earlier_;
  std::vector<JudgedCard*> verdicts_;
  std::vector<Peer> ordinary_;
  std::string usual_power_limit_;
  size_t compared_ = 0;
};

// Takes each card's earlier record out of `earlier`. Files pair by name only where one names no
// card.
Cards take_partners(const Cards& cards, Cards& earlier) {
  Cards partners(cards.size());
  const auto pair_by = [&](const auto& key_of, bool needs_nameless) {
    std::multimap<std::string, const CardRecord**> by_key;
    for (const CardRecord*& each : earlier) by_key.emplace(key_of(*each), &each);
    for (size_t i = 0; i < cards.size(); ++i) {
      const auto found = by_key.find(key_of(*cards[i]));
      if (partners[i] != nullptr || found == by_key.end() || found->first.empty()) continue;
      const bool both_named = !cards[i]->setting(keys::kGpuUuid).empty() &&
                              !(*found->second)->setting(keys::kGpuUuid).empty();
      if (needs_nameless && both_named) continue;
      partners[i] = std::exchange(*found->second, nullptr);
      by_key.erase(found);
    }
    std::erase(earlier, nullptr);
  };
  pair_by([](const CardRecord& card) { return card.setting(keys::kGpuUuid); }, false);
  pair_by(
      [](const CardRecord& card) { return card.setting(keys::kHostName) + "/" + file_name(card); },
      true);
  pair_by(file_name, true);
  pair_by(
      [](const CardRecord& card) {
        return card.setting(keys::kGpuIndex).empty()
                   ? ""
                   : card.setting(keys::kHostName) + ":" + card.setting(keys::kGpuIndex);
      },
      true);
  return partners;
}

Fleet judge_cards(const FleetRecords* before, const FleetRecords& after, const Catalogue& catalogue,
                  const JudgeOptions& options, const ReadCard& read_card) {
  Fleet fleet{after.label, before != nullptr ? before->label : ""};
  fleet.fail_on_unsure = options.policy.limits.fail_on_unsure;
  Cards earlier = before != nullptr ? distinct_cards(*before, fleet.warnings) : Cards();
  const Cards cards = distinct_cards(after, fleet.warnings);
  const Cards partners = take_partners(cards, earlier);
  fleet.cards.reserve(cards.size() + earlier.size());  // The models point into it.
  std::map<std::string, Model> models;
  for (size_t i = 0; i < cards.size(); ++i) {
    JudgedCard& judged = fleet.cards.emplace_back(begin(*cards[i], options));
    const CardRecord* partner = partners[i];
    if (partner != nullptr && judged.uuid.empty()) judged.uuid = partner->setting(keys::kGpuUuid);
    if (cards[i]->is_awaited || cards[i]->rows.empty()) {
      if (judged.verdict == CardVerdict::kOk)
        worsen(judged, CardVerdict::kFailed, "its file has no benchmarks");
      continue;
    }
    if (partner != nullptr &&
        (partner->is_awaited ||
         std::ranges::none_of(partner->rows, [](const CardRow& row) { return row.value > 0; })))
      partner = nullptr;
    if (before != nullptr && partner == nullptr)
      judged.notes.emplace_back("it has no earlier results, so it is set against the others");
    models[judged.model].add(*cards[i], partner, judged);
  }
  for (const CardRecord* gone : earlier) {
    JudgedCard& judged = fleet.cards.emplace_back(begin(*gone, options));
    judged.verdict = CardVerdict::kMissing;
    judged.notes = {fmt::format("it is only in {}", before->label)};
  }
  size_t compared = 0;
  for (auto& [name, model] : models) {
    model.judge(catalogue, options, cards.size());
    compared += model.compared();
    if (auto change = common_change(model.ordinary_pairs(), catalogue, options, read_card))
      fleet.changes.push_back(std::move(*change));
  }
  std::ranges::stable_sort(fleet.cards, {}, [](const JudgedCard& card) {
    return std::tie(card.verdict, card.host, card.file);
  });
  if (compared == 0 && fleet.conclusion() == Conclusion::kPass) {
    throw InputError(
        fmt::format("nothing to compare in {}: no two recordings of one model of card have {} for "
                    "a benchmark that passes the filter",
                    after.label, options.metric.key));
  }
  return fleet;
}

}  // namespace

std::string JudgedCard::account() const {
  std::vector<std::string> parts;
  parts.reserve(odd.size() + notes.size());
  for (const Oddity& each : odd) {
    parts.push_back(fmt::format("{}{} {} ({}{})", kAspectNames.at(static_cast<size_t>(each.aspect)),
                                each.family.empty() ? "" : " in " + each.family,
                                format_change(each.ratio), counted(each.benchmarks, "benchmark"),
                                each.is_sure ? "" : ", as a healthy card may be"));
  }
  parts.insert(parts.end(), notes.begin(), notes.end());
  return fmt::to_string(fmt::join(parts, "; "));
}

Conclusion Fleet::conclusion() const {
  Conclusion conclusion = Conclusion::kPass;
  for (const CommonChange& change : changes) {
    if (conclusion != Conclusion::kFail && change.comparison.conclusion() != Conclusion::kPass)
      conclusion = change.comparison.conclusion();
  }
  const CardVerdict passes = fail_on_unsure ? CardVerdict::kOk : CardVerdict::kUnsure;
  return std::ranges::any_of(cards, [&](const JudgedCard& card) { return card.verdict < passes; })
             ? Conclusion::kFail
             : conclusion;
}

std::string Fleet::summary() const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < kCardVerdictNames.size(); ++i) {
    if (const auto count =
            std::ranges::count(cards, static_cast<CardVerdict>(i), &JudgedCard::verdict);
        count > 0)
      parts.push_back(fmt::format("{} {}", count, kCardVerdictNames.at(i)));
  }
  const bool regressed =
      std::ranges::any_of(changes, &Comparison::fails, &CommonChange::comparison);
  return fmt::format("{}: {}{}", name_of(conclusion()), fmt::join(parts, ", "),
                     regressed ? "; and a regression that the cards share" : "");
}

Fleet judge_fleet(const FleetRecords& records, const Catalogue& catalogue,
                  const JudgeOptions& options) {
  require_same_load({&records});
  return judge_cards(nullptr, records, catalogue, options, {});
}

Fleet judge_rollout(const FleetRecords& before, const FleetRecords& after,
                    const Catalogue& catalogue, const JudgeOptions& options,
                    const ReadCard& read_card) {
  require_same_load({&before, &after});
  return judge_cards(&before, after, catalogue, options, read_card);
}

}  // namespace warpwatch
