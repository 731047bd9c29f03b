#pragma once

#include <filesystem>

#include "command/running/tracing.h"

namespace warpwatch {

struct RecordOptions {
  Command command;
  std::filesystem::path out;
  int rounds = 5;
  Patience patience;
  Tracing tracing;
  Context context;  // For a program that does not say these itself.
  // Where a whole recording goes if `out` holds an earlier one. Without it, that is replaced.
  std::function<std::filesystem::path(const Run&)> place;
};

// Where results go that are not whole: beside an earlier file, which only whole ones replace.
std::filesystem::path checkpoint_for(const std::filesystem::path& out);

// Returns the exit status: 1 if a benchmark failed. Throws InputError and Interrupted.
int record(const RecordOptions& options);

}  // namespace warpwatch
