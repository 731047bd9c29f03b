#pragma once

#include "command/formats/file_row.h"
#include "command/formats/input_format.h"

namespace warpwatch {

// The rows of one process (repetitions, aggregates, errors) as a measurement for each benchmark.
// Throws InputError.
std::vector<Measurement> fold_rows(const std::vector<FileRow>& rows, const ReadOptions& options);

}  // namespace warpwatch
