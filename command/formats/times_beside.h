// The other readings of the call that real_time is of.
#pragma once

#include "command/formats/file_row.h"

namespace warpwatch {

// From the repetitions of one benchmark in one process.
void add_times_beside(const std::vector<const FileRow*>& repetitions, Measurement& measurement);

}  // namespace warpwatch
