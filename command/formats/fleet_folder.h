#pragma once

#include <filesystem>

#include "command/formats/input_format.h"
#include "command/model/card.h"

namespace warpwatch {

// NAME.pending stands for a card until NAME.json is whole, so that a card which never
// reports is missed. Names are HOST-gpuN.
constexpr const char* kPendingExtension = ".pending";

struct FleetRecords {
  std::string label;
  std::vector<CardRecord> cards;
  std::vector<std::string> warnings;
};

// A file that cannot be read is a card that failed. Throws InputError if there are no cards.
FleetRecords read_fleet(const std::filesystem::path& folder, const Metric& metric);

// All that its file has of the card.
Run read_again(const CardRecord& card, const Metric& metric);

}  // namespace warpwatch
