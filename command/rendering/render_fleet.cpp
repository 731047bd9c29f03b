#include <fmt/format.h>

#include <algorithm>

#include "command/rendering/markup.h"
#include "command/rendering/render.h"
#include "support/json.h"
#include "support/text.h"

namespace warpwatch {
namespace {

std::vector<const JudgedCard*> shown(const Fleet& fleet, const RenderOptions& options) {
  std::vector<const JudgedCard*> cards;
  for (const JudgedCard& card : fleet.cards) {
    if (options.all || card.verdict != Verdict::kSame || !card.reasons.empty())
      cards.push_back(&card);
  }
  return cards;
}

std::string folded_line(const Fleet& fleet, size_t shown_cards) {
  if (shown_cards == fleet.cards.size()) return "";
  return fmt::format("Not shown: {} ok (--all shows them).\n\n", fleet.cards.size() - shown_cards);
}

std::string card_name(const JudgedCard& card) {
  return card.uuid.empty() ? std::filesystem::path(card.file).filename().string() : card.uuid;
}

std::string common_title(const CommonChange& change) {
  return "What changed everywhere, from " + counted(change.cards, "card");
}

int colour_of(const JudgedCard& card) {
  if (card.verdict == Verdict::kSame) return 0;
  return card.fails ? kRed : kYellow;
}

}  // namespace

std::string render_table(const Fleet& fleet, const RenderOptions& options) {
  std::string out;
  for (const CommonChange& change : fleet.changes) {
    out += fmt::format("{}{}\n{}\n", common_title(change),
                       change.model.empty() ? ":" : " of the " + printable(change.model) + ":",
                       render_table(change.comparison, options));
  }
  out += fleet.earlier_label.empty()
             ? fmt::format("Each card of {} against the others of its model:\n",
                           printable(fleet.label))
             : fmt::format("Each card's change from {} to {}:\n", printable(fleet.earlier_label),
                           printable(fleet.label));
  out += warning_lines(fleet.warnings, options);
  const auto cards = shown(fleet, options);
  size_t width = 0;
  for (const JudgedCard* card : cards) width = std::max(width, printable(card->host).size());
  out += '\n';
  for (const JudgedCard* card : cards) {
    out += fmt::format("{}  {:<{}}  {}\n",
                       paint(fmt::format("{:<7}", card->verdict_name()), colour_of(*card), options),
                       printable(card->host), width, printable(card_name(*card)));
    if (const std::string account = card->account(); !account.empty())
      out += fmt::format("{:9}{}\n", "", printable(account));
  }
  return out + (cards.empty() ? "" : "\n") + folded_line(fleet, cards.size()) +
         paint(fleet.summary(), colour_of(fleet.conclusion()), options) + '\n';
}

std::string render_markdown(const Fleet& fleet, const RenderOptions& options) {
  std::string out =
      fmt::format("### {}\n\nThe cards of {}{}.\n\n", fleet.summary(), code(fleet.label, false),
                  fleet.earlier_label.empty()
                      ? ""
                      : ", each paired with itself in " + code(fleet.earlier_label, false));
  out += markdown_warnings(fleet.warnings);
  const auto cards = shown(fleet, options);
  if (!cards.empty()) out += "| verdict | host | card | what is odd |\n|---|---|---|---|\n";
  for (const JudgedCard* card : cards) {
    const std::string account = card->account();
    out += fmt::format("| {0}{1}{0} | {2} | {3} | {4} |\n", card->fails || card->open ? "**" : "",
                       card->verdict_name(), code(card->host), code(card_name(*card)),
                       account.empty() ? "" : code(account));
  }
  out += (cards.empty() ? "" : "\n") + folded_line(fleet, cards.size());
  for (const CommonChange& change : fleet.changes)
    out += fmt::format("### {}\n\n#{}\n", common_title(change),
                       render_markdown(change.comparison, options));
  return out;
}

std::string render_json(const Fleet& fleet) {
  Json head{{"format", kFormatVersion},
            {"pass", fleet.conclusion() == Conclusion::kPass},
            {"inconclusive", fleet.conclusion() == Conclusion::kInconclusive},
            {"summary", fleet.summary()},
            {"folder", fleet.label},
            {"metric", fleet.metric.key},
            {"warnings", fleet.warnings},
            {"everywhere", Json::array()}};
  if (!fleet.earlier_label.empty()) head["before"] = fleet.earlier_label;
  std::set<std::string_view> codes;
  for (const auto& [model, cards, comparison] : fleet.changes) {
    head["everywhere"].push_back({{"gpu_name", model},
                                  {"cards", cards},
                                  {"comparison", Json::parse(render_json(comparison))}});
    codes.merge(codes_of(comparison));
  }
  std::string rows;
  for (const JudgedCard& card : fleet.cards) {
    Json row{{"host", card.host},      {"gpu_uuid", card.uuid}, {"verdict", card.verdict_name()},
             {"gpu_name", card.model}, {"file", card.file},     {"note", card.account()},
             {"fails", card.fails},    {"open", card.open},     {"reasons", codes_of(card.reasons)},
             {"odd", Json::array()},   {"times", Json::array()}};
    if (card.fails || card.open) codes.merge(codes_of(card.reasons));
    for (const auto& [name, value, before, others] : card.times)
      row["times"].push_back(
          {{"name", name}, {"value", value}, {"before", before}, {"others", others}});
    for (const Oddity& each : card.odd) {
      row["odd"].push_back({{"what", kAspectNames.at(static_cast<size_t>(each.aspect))},
                            {"family", each.family},
                            {"ratio", each.ratio},
                            {"benchmarks", each.benchmarks},
                            {"sure", each.is_sure}});
    }
    if (card.upgraded) row["upgraded"] = card.upgraded == true;
    append_row(rows, row);
  }
  head["reasons"] = codes;
  return with_rows(head, "cards", rows);
}

std::string render_csv(const Fleet& fleet) {
  std::string out = "host,gpu_uuid,verdict,gpu_name,file,note\n";
  for (const JudgedCard& card : fleet.cards) {
    out += fmt::format("{},{},{},{},{},{}\n", csv_text(card.host), csv_text(card.uuid),
                       card.verdict_name(), csv_text(card.model), csv_text(card.file),
                       csv_text(card.account()));
  }
  return out;
}

}  // namespace warpwatch
