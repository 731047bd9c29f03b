// The ways to test a call's steady time on the host.
#pragma once

#include "command/compare/quantities.h"

namespace warpwatch {

// The one that has the least noise.
Test steadiest(const Evidence& evidence);

}  // namespace warpwatch
