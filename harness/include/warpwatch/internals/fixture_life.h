// The harness's own side of a Fixture.
#pragma once

#include <benchmark/benchmark.h>

#include <memory>
#include <string>
#include <vector>

#include "warpwatch/job.h"
#include "warpwatch/suite.h"

namespace warpwatch {

struct Result;
class Session;

namespace internals {

// SetUp opens the card, prepares the job, warms it up with a real call and verifies it.
class FixtureLife : public benchmark::Fixture {
 public:
  ~FixtureLife() override;

  using benchmark::Fixture::SetUp;
  using benchmark::Fixture::TearDown;
  void SetUp(benchmark::State& state) final;
  void TearDown(benchmark::State& state) final;

  void attach(Session& session, const Case& benchmark_case);
  // Set-up, sampling and tear-down without Google Benchmark's runner.
  Result measure();

 private:
  friend class warpwatch::Fixture;

  FixtureLife();
  virtual Job prepare_job() = 0;
  void BenchmarkCase(benchmark::State& state) final;
  Job prepare_copy();
  Job first_calls_job();
  void make_first_call();
  void set_up();
  void sample();
  void tear_down();
  void guarded(const std::function<void()>& step);

  Session* session_ = nullptr;
  Case case_;
  Job job_;
  std::vector<std::shared_ptr<void>> kept_;
  std::unique_ptr<Result> result_;  // Set as soon as the outcome is known.
  size_t repetition_ = 0;
  double operands_ready_ = 0;  // On the steady clock.
  std::string output_hash_;
};

}  // namespace internals
}  // namespace warpwatch
