#include "command/formats/recording.h"
#include "schema/keys.h"

namespace warpwatch {

void Recording::add_process(const Json& context, const Json& rows, Process process) {
  for (Json row : rows) {
    row[keys::kProcessIndex] = contexts_.size();
    append_row(rows_, row);
  }
  contexts_.push_back(context);
  run.processes.push_back(std::move(process));
}

std::string Recording::text() const {
  return with_rows(
      {{keys::kContext, contexts_.empty() ? Json::object() : contexts_[0]},
       {keys::kRecording, {{keys::kFormat, kFormatVersion}, {keys::kProcesses, contexts_}}}},
      keys::kRows, rows_);
}

}  // namespace warpwatch
