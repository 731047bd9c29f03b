#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "command/formats/file_row.h"
#include "command/formats/json_text.h"

namespace warpwatch {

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
                        const std::function<void(FileRow&)>& take);

}  // namespace warpwatch
