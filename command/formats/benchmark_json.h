// Google Benchmark's JSON, and so the results of bench and recordings.
#pragma once

#include "command/formats/input_format.h"
#include "command/formats/json_text.h"

namespace warpwatch {

// The processes of one document: several if it is a recording, none if it has no "benchmarks".
// Throws InputError.
std::vector<Process> processes_in(JsonDocument document, const std::string& source,
                                  const ReadOptions& options);

}  // namespace warpwatch
