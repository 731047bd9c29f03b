#pragma once

#include "command/fleet/fleet.h"

namespace warpwatch {

// An ordinary comparison of some upgraded cards with themselves: of those that are not slow by
// their `changes`, unless all are. Empty if they have nothing to compare.
std::optional<CommonChange> common_change(const std::vector<Peer>& all,
                                          const std::vector<Standing>& changes,
                                          const JudgeOptions& options, const ReadCard& read_card);

}  // namespace warpwatch
