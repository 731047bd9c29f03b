#include "command/formats/recording.h"

namespace warpwatch {

void Recording::add_process(const Json& context, const Json& rows) {
  for (Json row : rows) {
    row["process_index"] = contexts_.size();
    append_row(rows_, row);
  }
  contexts_.push_back(context);
}

std::string Recording::text() const {
  return with_rows({{"context", contexts_.empty() ? Json::object() : contexts_[0]},
                    {"warpwatch_recording", {{"format", 1}, {"processes", contexts_}}}},
                   "benchmarks", rows_);
}

}  // namespace warpwatch
