#pragma once

#include <string>

#include "command/model/results.h"
#include "support/json.h"

namespace warpwatch {

// Several processes' results as one file that is still Google Benchmark JSON: each row gains a
// process_index, and each process's context is kept beside the first one's.
class Recording {
 public:
  Run run;

  // `process` is what `context` and `rows` read as.
  void add_process(const Json& context, const Json& rows, Process process);
  [[nodiscard]] std::string text() const;

 private:
  Json contexts_ = Json::array();
  std::string rows_;
};

}  // namespace warpwatch
