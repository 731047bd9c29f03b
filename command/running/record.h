#pragma once

#include <filesystem>

#include "command/running/tracing.h"

namespace warpwatch {

struct RecordOptions {
  Command command;
  std::filesystem::path out;
  int rounds = 5;
  Child::Seconds patience{300};
  Tracing tracing;
};

// Returns the exit status: 1 if a benchmark failed. Throws InputError and Interrupted.
int record(const RecordOptions& options);

}  // namespace warpwatch
