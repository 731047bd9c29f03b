#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "command/formats/json_text.h"

namespace warpwatch {

// An element of "benchmarks", as written.
struct Row {
  std::string name, run_name, run_type, aggregate_name, time_unit, message, clock;
  std::vector<std::pair<std::string, double>> numbers;  // NaN for null.
  std::vector<std::string> kernels;
  bool error = false;
  bool skipped = false;
  bool no_gpu = false;

  [[nodiscard]] std::optional<double> number(std::string_view key) const;
};

// All of a document but its rows.
struct DocumentHead {
  using Context = std::map<std::string, std::string>;

  Context context;
  std::vector<Context> process_contexts;  // Only in a recording.
  bool has_benchmarks = false;
  bool finished = true;
};

// Hands over the rows one by one, so that no tree of the document is built. Throws InputError.
DocumentHead parse_rows(const JsonDocument& document, const std::string& source,
                        const std::function<void(Row&)>& take);

}  // namespace warpwatch
