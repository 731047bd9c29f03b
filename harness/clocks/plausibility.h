// Times that cannot be right.
#pragma once

#include <string>

#include "warpwatch/fixture.h"

namespace warpwatch {

// For work of a call that runs outside the timed interval. `what` names it.
[[noreturn]] void throw_escaped(const std::string& what);

// Throws CallFailed if the card cannot have done the job in that time.
void require_possible_rate(const Job& job, const Card& card, double seconds);

}  // namespace warpwatch
