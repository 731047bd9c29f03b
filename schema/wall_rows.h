#pragma once

#include "schema/wall.h"
#include "support/json.h"

namespace warpwatch {

// With only a name and a time.
Json wall_row(const std::string& name, double nanoseconds);
// The total first. `reference_ns` is the time of the fixed loop, or zero.
Json rows_of(const Wall& wall, double reference_ns);

}  // namespace warpwatch
