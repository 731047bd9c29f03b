#pragma once

#include <benchmark/benchmark.h>

#include <memory>
#include <set>

#include "harness/device/environment.h"
#include "harness/output/row_writers.h"
#include "harness/run/session.h"

namespace warpwatch {

// Google Benchmark's own reporters carry only numbers and a label, and before 1.8 cannot tell a
// skip from a failure. For a fixture, this one takes only the order of the rows from the library,
// and their content from the session.
class Reporter final : public benchmark::BenchmarkReporter {
 public:
  Reporter(const Session& session, const Environment& environment, Destination destination);

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  [[nodiscard]] bool write_failed() const { return write_failed_; }
  // Of the benchmarks that had this outcome in any repetition.
  [[nodiscard]] size_t count(Outcome outcome) { return names_[outcome].size(); }

 private:
  [[nodiscard]] Row plain_row(const Run& run) const;
  void add_roofline(Result& result) const;
  void write_repetitions(Row row, const std::vector<Result>& results);

  const Session& session_;
  const Environment& environment_;
  std::unique_ptr<RowWriter> writer_;
  std::map<Outcome, std::set<std::string>> names_;
  std::string last_written_;
  bool write_failed_ = false;
};

}  // namespace warpwatch
