// Which recording is of which card.
#pragma once

#include "command/formats/fleet_folder.h"

namespace warpwatch {

using Cards = std::vector<const CardRecord*>;

// A card that was recorded twice counts once, with the later recording.
Cards distinct_cards(const FleetRecords& records, std::vector<std::string>& warnings);

// Takes each card's earlier record out of `earlier`; null where it has none.
Cards take_partners(const Cards& cards, Cards& earlier);

}  // namespace warpwatch
