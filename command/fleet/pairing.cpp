#include "command/fleet/pairing.h"

#include <fmt/format.h>

namespace warpwatch {

Cards distinct_cards(const FleetRecords& records, std::vector<std::string>& warnings) {
  std::ranges::copy(records.warnings, std::back_inserter(warnings));
  const auto age = [](const CardRecord* card) {
    return std::pair(card->is_awaited, date_in(card->context));
  };
  Cards cards;
  std::map<std::string, size_t> places;
  for (const CardRecord& card : records.cards) {
    const auto [place, is_new] = places.try_emplace(card.setting(keys::kGpuUuid), cards.size());
    if (is_new || place->first.empty()) {
      cards.push_back(&card);
      continue;
    }
    const auto [older, newer] = std::ranges::minmax({cards[place->second], &card}, {}, age);
    warnings.push_back(
        fmt::format("left out {}, as {} is of the same card", older->file, newer->file));
    cards[place->second] = newer;
  }
  return cards;
}

Cards take_partners(const Cards& cards, Cards& earlier) {
  const auto names_of = [](const CardRecord& card) {
    const std::string host = card.setting(keys::kHostName);
    const std::string file = std::filesystem::path(card.file).filename();
    const std::string index = card.setting(keys::kGpuIndex);
    return std::array{card.setting(keys::kGpuUuid), host + "/" + file, file,
                      index.empty() ? "" : host + ":" + index};
  };
  Cards partners(cards.size());
  for (size_t kind = 0; kind < 4; ++kind) {
    std::multimap<std::string, const CardRecord**> by_name;
    for (const CardRecord*& each : earlier) by_name.emplace(names_of(*each).at(kind), &each);
    by_name.erase("");
    for (size_t i = 0; i < cards.size(); ++i) {
      const auto names = names_of(*cards[i]);
      const auto found = by_name.find(names.at(kind));
      if (partners[i] != nullptr || found == by_name.end()) continue;
      // Two UUIDs that differ are two cards, whatever their files are called.
      if (kind > 0 && !names[0].empty() && !names_of(**found->second)[0].empty()) continue;
      partners[i] = std::exchange(*found->second, nullptr);
      by_name.erase(found);
    }
    std::erase(earlier, nullptr);
  }
  return partners;
}

}  // namespace warpwatch
