#include "warpwatch/fixture.h"

#include <fmt/format.h>

#include "harness/clocks/timing.h"
#include "harness/processes/process_clock.h"
#include "harness/processes/timed_child.h"
#include "harness/run/library.h"
#include "schema/keys.h"
#include "schema/trace.h"
#include "support/input_error.h"

namespace warpwatch {

using internals::FixtureLife;

FixtureLife::FixtureLife() = default;
FixtureLife::~FixtureLife() {
  job_ = {};
  while (!kept_.empty()) kept_.pop_back();
}

void FixtureLife::attach(Session& session, const Case& benchmark_case) {
  session_ = &session;
  case_ = benchmark_case;
}

Job Fixture::prepare(const Case& benchmark_case) {
  throw std::logic_error("no function prepares the variant " + benchmark_case.variant->name);
}

Gpu& Fixture::gpu() const { return session_->gpu(); }

int Fixture::device_index() const { return session_->options().device; }

void FixtureLife::SetUp(benchmark::State& /*state*/) {
  if (auto result = session_->result_from_elsewhere(case_)) {
    result_ = std::make_unique<Result>(std::move(*result));
  } else {
    set_up();
  }
}

void FixtureLife::BenchmarkCase(benchmark::State& state) {
  sample();
  // The reporter takes the result from the session. Told of a failure in the first repetition, the
  // library would crash computing its aggregates.
  count_repetition(state);
}

void FixtureLife::TearDown(benchmark::State& /*state*/) {
  tear_down();
  session_->record(case_, std::move(*result_));
}

Result FixtureLife::measure() {
  set_up();
  sample();
  tear_down();
  return *result_;
}

void Fixture::operands_are_ready() {
  if (case_.is_first_call() && case_.variant->needs_gpu) WARPWATCH_CHECK(cudaDeviceSynchronize());
  operands_ready_ = steady_seconds();
}

Job Fixture::prepare_job() {
  operands_ready_ = steady_seconds();
  return case_.variant->prepare ? case_.variant->prepare(*this, case_) : prepare(case_);
}

// On a fixture of its own, since a job may refer to its fixture's members.
Job FixtureLife::prepare_copy() {
  const std::shared_ptr<FixtureLife> copy = case_.family->fixture();
  kept_.push_back(copy);
  copy->attach(*session_, case_);
  return copy->prepare_job();
}

// Each sample is a worker's only case.
Job FixtureLife::first_calls_job() {
  return {.sample_processes = [this](const SamplingRule& rule) {
    const auto run_worker = [&] {
      const Result result = Worker().measure(session_->options().command_line, case_);
      if (result.outcome == Outcome::kNoGpu) throw NoGpu(result.message);
      if (result.outcome == Outcome::kSkipped) throw Skip(result.message);
      if (result.outcome == Outcome::kFailed) throw CallFailed(result.message);
      return Phases{{"first_call", result.seconds},
                    {reference_of("first_call"), result.counters.at(keys::kReferenceNs) * 1e-9}};
    };
    return estimate_phase(sample_children(rule, run_worker), "first_call", rule);
  }};
}

void FixtureLife::make_first_call() {
  if (case_.variant->needs_gpu) session_->gpu();
  job_ = prepare_job();
  const FirstCall first = call_once(job_, case_);
  if (first.output) {
    job_.counters[keys::kRelativeError] = first.output->relative_error;
    output_hash_ = fmt::format("{:016x}", first.output->hash);
  }
  if (!session_->options().profile && !case_.is_first_call()) return;
  const double seconds = case_.is_first_call() ? first.finished - operands_ready_ : first.seconds;
  result_ = std::make_unique<Result>(result_of_one_call(seconds));
  if (case_.is_first_call()) result_->counters[keys::kReferenceNs] = first.reference * 1e9;
  if (first.output) result_->counters[keys::kRelativeError] = first.output->relative_error;
}

void FixtureLife::set_up() {
  result_.reset();
  guarded([&] {
    if (const std::string reason = case_.why_impossible(); !reason.empty()) throw Skip(reason);
    if (case_.variant->clock == Clock::kProcess) {
      job_ = prepare_job();
    } else if (case_.is_first_call() && !session_->options().worker) {
      job_ = first_calls_job();
    } else {
      make_first_call();
    }
  });
}

void FixtureLife::sample() {
  if (result_) return;
  guarded([&] {
    result_ = std::make_unique<Result>(
        time_job(job_, [this] { return prepare_copy(); }, case_, *session_));
  });
}

void FixtureLife::tear_down() {
  // A fresh process checks its own results.
  if (result_->outcome == Outcome::kMeasured && job_.call && !job_.verify)
    result_->flags.emplace_back(kUnverifiedLabel);
  if (case_.calls > 0) result_->counters[keys::kCalls] = case_.calls;
  result_->output_hash = std::exchange(output_hash_, "");
  job_ = {};
  while (!kept_.empty()) kept_.pop_back();
  ++repetition_;
}

// An exception ends this benchmark and no other.
void FixtureLife::guarded(const std::function<void()>& step) {
  const auto end_with = [&](Outcome outcome, const char* message) {
    result_ = std::make_unique<Result>(Result{
        .outcome = outcome, .message = message, .lost_device = session_->check_device_lost()});
  };
  try {
    step();
  } catch (const NoGpu& reason) {
    end_with(Outcome::kNoGpu, reason.what());
  } catch (const Skip& reason) {
    end_with(Outcome::kSkipped, reason.what());
  } catch (const std::exception& error) {
    end_with(Outcome::kFailed, in_words(error));
  }
}

}  // namespace warpwatch
