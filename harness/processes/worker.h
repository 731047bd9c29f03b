// After a kernel faults, CUDA fails every call until the process ends. The benchmarks that are
// left then run in a fresh copy of this program, as isolated variants always do. It reads cases and
// writes results.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/output/result.h"
#include "support/child.h"
#include "warpwatch/suite.h"

namespace warpwatch {

class Worker {
 public:
  Result measure(const std::vector<std::string>& command_line, const Case& benchmark_case);

 private:
  std::unique_ptr<Child> child_;
};

// The copy's side.
void serve_as_worker(const Suite& suite, const std::function<Result(const Case&)>& measure);

}  // namespace warpwatch
