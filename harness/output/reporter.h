#pragma once

#include <benchmark/benchmark.h>

#include <memory>

#include "harness/device/environment.h"
#include "harness/output/row_writers.h"
#include "harness/run/session.h"

namespace warpwatch {

// Google Benchmark's own reporters carry only numbers and a label, and before 1.8 cannot tell a
// skip from a failure. This one writes the same rows with the session's results added.
class Reporter final : public benchmark::BenchmarkReporter {
 public:
  Reporter(const Session& session, const Environment& environment, Destination destination);

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  [[nodiscard]] bool write_failed() const { return write_failed_; }

 private:
  const Session& session_;
  const Environment& environment_;
  std::unique_ptr<RowWriter> writer_;
  bool write_failed_ = false;
};

}  // namespace warpwatch
