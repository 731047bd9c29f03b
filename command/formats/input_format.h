#pragma once

#include <string>
#include <vector>

#include "command/model/results.h"
#include "command/registry.h"

namespace warpwatch {

struct ReadOptions {
  Metric metric;
  bool keep_counters = false;
};

// A kind of result file. Its source file registers it, and no other code names it.
struct InputFormat {
  const char* title;
  const char* extension;  // Of the files that are read from a folder.
  bool (*recognises)(const std::string& text);
  // Throws InputError, naming `source`, the place and the cause.
  std::vector<Process> (*parse)(std::string text, const std::string& source,
                                const ReadOptions& options);
};

}  // namespace warpwatch
