// nvbench's JSON.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "command/formats/json_text.h"
#include "support/json.h"

namespace warpwatch {

struct NvbenchResults {
  Json document;  // As Google Benchmark would have written it: a row for each state.
  // By row, the arguments that make the program run it, and as little else as they can.
  std::map<std::string, std::vector<std::string>> selections;
  bool names_devices = false;
};

// Names have the device if several ran, or with `names_devices`. Throws InputError.
NvbenchResults read_nvbench(const JsonDocument& document, const std::string& source,
                            bool names_devices = false);

}  // namespace warpwatch
