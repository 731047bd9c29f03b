#pragma once

#include "command/fleet/fleet.h"

namespace warpwatch {

// An ordinary comparison of some of these cards with themselves. Empty if they have nothing to
// compare.
std::optional<CommonChange> common_change(const std::vector<Peer>& pairs,
                                          const Catalogue& catalogue, const JudgeOptions& options,
                                          const ReadCard& read_card);

}  // namespace warpwatch
