// The difference of two accounts of wall time, as causes in words.
#pragma once

#include <span>

#include "command/compare/comparison.h"
#include "schema/wall.h"

namespace warpwatch {

// They add up to the difference of the totals. `unit` follows a count, as " in a step" does.
// `on_device` has the rows of device time that moved most.
std::vector<AccountEntry> causes_between(const WallAccount& before, const WallAccount& after,
                                         const std::string& unit,
                                         std::span<const AccountEntry> on_device);

// A mean of counts, to a hundredth.
std::string format_count(double count);

}  // namespace warpwatch
