#include "warpwatch/fixture.h"

#include "harness/clocks/timing.h"
#include "harness/run/session.h"
#include "schema/keys.h"
#include "support/input_error.h"

namespace warpwatch {

Fixture::Fixture() = default;
Fixture::~Fixture() {
  job_ = {};
  while (!kept_.empty()) kept_.pop_back();
}

void Fixture::attach(Session& session, const Case& benchmark_case) {
  session_ = &session;
  case_ = benchmark_case;
}

Job Fixture::prepare(const Case& benchmark_case) {
  throw std::logic_error("no function prepares the variant " + benchmark_case.variant->name);
}

Gpu& Fixture::gpu() const { return session_->gpu(); }

int Fixture::device_index() const { return session_->options().device; }

void Fixture::SetUp(benchmark::State& /*state*/) {
  if (auto result = session_->result_from_elsewhere(case_)) {
    result_ = std::make_unique<Result>(std::move(*result));
  } else {
    set_up();
  }
}

void Fixture::BenchmarkCase(benchmark::State& state) {
  sample();
  // The library only counts the repetition: the reporter takes the result from the session. Told of
  // a failure in the first repetition, the library would crash computing its aggregates.
  while (state.KeepRunning()) state.SetIterationTime(result_->seconds);
}

void Fixture::TearDown(benchmark::State& /*state*/) {
  tear_down();
  session_->record(case_, std::move(*result_));
}

Result Fixture::measure() {
  set_up();
  sample();
  tear_down();
  return *result_;
}

Job Fixture::prepare_job() {
  return case_.variant->prepare ? case_.variant->prepare(*this, case_) : prepare(case_);
}

// On a fixture of its own, since a job may refer to its fixture's members.
Job Fixture::prepare_copy() {
  const auto& copy = keep(case_.family->fixture());
  copy->attach(*session_, case_);
  return copy->prepare_job();
}

void Fixture::set_up() {
  result_.reset();
  guarded([&] {
    const bool in_this_process = case_.variant->clock != Clock::kProcess;
    if (in_this_process && case_.variant->needs_gpu) session_->gpu();
    job_ = prepare_job();
    if (!in_this_process) return;
    const double seconds = call_once(job_, case_);
    if (!session_->options().profile) return;
    result_ = std::make_unique<Result>(Result{.seconds = seconds,
                                              .host_seconds = seconds,
                                              .clock = "profile",
                                              .stop = "count",
                                              .flags = {"first call, on the host clock"},
                                              .counters = {{keys::kSamples, 1}}});
  });
}

void Fixture::sample() {
  if (result_) return;
  guarded([&] {
    result_ = std::make_unique<Result>(
        time_job(job_, [this] { return prepare_copy(); }, case_, *session_));
  });
}

void Fixture::tear_down() {
  // A fresh process checks its own results.
  if (result_->outcome == Outcome::kMeasured && job_.call && !job_.verify)
    result_->flags.emplace_back(kUnverifiedLabel);
  job_ = {};
  while (!kept_.empty()) kept_.pop_back();
  ++repetition_;
}

// An exception ends this benchmark and no other.
void Fixture::guarded(const std::function<void()>& step) {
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
