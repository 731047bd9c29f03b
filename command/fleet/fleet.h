#pragma once

#include "command/fleet/outliers.h"
#include "command/formats/fleet_folder.h"

namespace warpwatch {

// What a card's verdicts are called, in the order in which they are shown.
constexpr std::array<std::pair<Verdict, const char*>, 5> kCardVerdicts{
    {{Verdict::kFailed, "failed"},
     {Verdict::kRemoved, "missing"},
     {Verdict::kSlower, "slow"},
     {Verdict::kUnsure, "unsure"},
     {Verdict::kSame, "ok"}}};

struct JudgedCard : Decision, Standing {
  std::string host, uuid, model, file;
  std::optional<bool> upgraded;  // Only where some card was.
  double worsening = 0;          // In its worst group, as a logarithm.

  [[nodiscard]] auto place() const {
    return std::ranges::find(kCardVerdicts, verdict, [](auto& each) { return each.first; });
  }
  [[nodiscard]] const char* verdict_name() const { return place()->second; }
  // What is odd, and the reasons.
  [[nodiscard]] std::string account() const;
};

// What the cards of one model have in common between two recordings.
struct CommonChange {
  std::string model;
  size_t cards;  // On which the comparison rests.
  Comparison comparison;
};

struct Fleet {
  std::string label, earlier_label;
  Metric metric;
  std::vector<JudgedCard> cards;  // Worst first.
  std::vector<CommonChange> changes;
  std::vector<std::string> warnings;

  [[nodiscard]] bool compares_any() const {
    return std::ranges::any_of(cards, &JudgedCard::compared);
  }
  [[nodiscard]] Conclusion conclusion() const;
  // As "FAIL: 2 slow, 38 ok".
  [[nodiscard]] std::string summary() const;
};

using ReadCard = std::function<Run(const CardRecord&)>;

// Each card against the others of its model; or, if there are cards `before`, against itself.
// Throws InputError if the loads differ.
Fleet judge_fleet(const FleetRecords& before, const FleetRecords& after,
                  const JudgeOptions& options, const ReadCard& read_card = {});

}  // namespace warpwatch
