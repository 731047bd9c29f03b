#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "warpwatch/gpu.h"
#include "warpwatch/sampling.h"
#include "warpwatch/suite.h"

namespace warpwatch {

// What a variant hands to the harness.
struct Job {
  // On the device clock this only enqueues on stream(). On the host clock it also waits for
  // whatever it wants counted.
  std::function<void()> call = {};
  // Runs once, after the first call. Throws WrongResult. Without it the result is labelled
  // unverified.
  std::function<void()> verify = {};

  double flops = 0;
  double bytes = 0;  // The least that the call must move.
  double items = 0;
  // Empty if the job is not bound by the card's arithmetic or memory, and so has no roofline.
  std::optional<Arithmetic> arithmetic = Arithmetic::kFp32;
  std::map<std::string, double> counters = {};

  // Run around every call, outside the timing.
  std::function<void()> before = {};
  std::function<void()> after = {};
  std::optional<Flush> flush = {};  // Overrides --l2.

  // On the process clock, in place of `call`.
  std::function<Estimate(const SamplingRule&)> sample_processes = {};

  // `flops` counts the definition, and the algorithm may do far fewer, so no rate is too high.
  bool flops_are_nominal = false;
};

struct Result;
class Session;

// SetUp opens the card, calls prepare(), warms the job up with a real call and verifies it. The
// timing loop is here too, so a scenario only has to write prepare().
class Fixture : public benchmark::Fixture {
 public:
  Fixture();
  ~Fixture() override;

  using benchmark::Fixture::SetUp;
  using benchmark::Fixture::TearDown;
  void SetUp(benchmark::State& state) final;
  void TearDown(benchmark::State& state) final;

  void attach(Session& session, const Case& benchmark_case);
  // Set-up, sampling and tear-down without Google Benchmark's runner.
  Result measure();

 protected:
  // For the variants that have no function of their own. Throw Skip if the case does not apply.
  virtual Job prepare(const Case& benchmark_case);

  // Keeps a resource until TearDown, so that the job can refer to it.
  template <class T>
  T& keep(T resource) {
    return make<T>(std::move(resource));
  }

  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    auto resource = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    kept_.push_back(resource);
    return *resource;
  }

  // Sets a counter whose value is not known in prepare().
  void set_counter(const std::string& name, double value) { job_.counters[name] = value; }

  // What prepare() did up to here is no part of a first call's time.
  void operands_are_ready();

  [[nodiscard]] Gpu& gpu() const;
  [[nodiscard]] cudaStream_t stream() const { return gpu().stream(); }
  // The value of --device. Unlike gpu(), this creates no context.
  [[nodiscard]] int device_index() const;
  [[nodiscard]] size_t repetition() const { return repetition_; }

 private:
  void BenchmarkCase(benchmark::State& state) final;
  Job prepare_job();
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

}  // namespace warpwatch
