#pragma once

#include <array>
#include <functional>
#include <optional>

#include "command/fleet/outliers.h"
#include "command/formats/fleet_folder.h"

namespace warpwatch {

// In the order in which they are shown.
enum class CardVerdict { kFailed, kMissing, kSlow, kUnsure, kOk };
constexpr std::array<const char*, 5> kCardVerdictNames{"failed", "missing", "slow", "unsure", "ok"};

struct JudgedCard {
  std::string host, uuid, model, file;
  CardVerdict verdict = CardVerdict::kOk;
  std::vector<Oddity> odd;
  std::optional<bool> upgraded;  // Only where some card was.
  std::vector<std::string> notes;

  [[nodiscard]] const char* verdict_name() const {
    return kCardVerdictNames.at(static_cast<size_t>(verdict));
  }
  // What is odd, and the notes.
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
  std::vector<JudgedCard> cards;  // Worst first.
  std::vector<CommonChange> changes;
  std::vector<std::string> warnings;
  bool fail_on_unsure = false;

  [[nodiscard]] Conclusion conclusion() const;
  // As "FAIL: 2 slow, 38 ok".
  [[nodiscard]] std::string summary() const;
};

using ReadCard = std::function<Run(const CardRecord&)>;

// Both throw InputError if no card can be judged.
// Each card against the others of its model.
Fleet judge_fleet(const FleetRecords& records, const Catalogue& catalogue,
                  const JudgeOptions& options);
// Each card's change against that of the others.
Fleet judge_rollout(const FleetRecords& before, const FleetRecords& after,
                    const Catalogue& catalogue, const JudgeOptions& options,
                    const ReadCard& read_card);

}  // namespace warpwatch
