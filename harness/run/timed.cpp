#include "warpwatch/timed.h"

#include <fmt/format.h>

#include "harness/clocks/event_rig.h"
#include "harness/clocks/timing.h"
#include "harness/device/activity.h"
#include "harness/run/library.h"
#include "support/coroutine.h"

namespace warpwatch::internals {
namespace {

// Google Benchmark calls a benchmark again until its iterations add up to half a second. Told of so
// many at once it is content from 5 us on, and a count of operations times this fits in 64 bits.
constexpr benchmark::IterationCount kClaimedIterations = 100'000;

// Under a main whose reporters are its own.
Session& lone_session() {
  // Never freed: by the end of the program the runtime has gone.
  static Session* const session = [] {
    fmt::print(stderr,
               "warning: these results lack the kernel list and the card's context; for those, "
               "link warpwatch::timed and call RunSpecifiedBenchmarks() without arguments\n");
    return new Session({.device = current_device()});
  }();
  return *session;
}

// Points the clock at the user's stream, and leaves no CUPTI behind to slow other benchmarks.
class Borrowing {
 public:
  Borrowing(Gpu& gpu, cudaStream_t stream) : gpu_(gpu) { gpu.rig().set_stream(stream); }
  Borrowing(const Borrowing&) = delete;
  Borrowing& operator=(const Borrowing&) = delete;
  ~Borrowing() {
    gpu_.shared<ActivityLog>().detach();
    gpu_.rig().set_stream(gpu_.stream());
  }

 private:
  Gpu& gpu_;
};

Result time_loop(const Job& job, cudaStream_t stream, Session& session) {
  static const Family family{.name = "timed", .variants = {Variant()}};
  const Case benchmark_case{&family, family.variants.data()};
  session.forget_card_if_reset();
  Gpu& gpu = session.gpu();
  if (current_device() != gpu.card().index) {
    throw CallFailed(fmt::format("it runs on GPU {}, but this run times GPU {}", current_device(),
                                 gpu.card().index));
  }
  static_cast<void>(cudaGetLastError());  // The set-up's errors are its own affair.
  const Borrowing borrowing(gpu, stream);
  const FirstCall first = call_once(job, benchmark_case);
  if (session.options().profile) return result_of_one_call(first.seconds);
  return time_job(job, {}, benchmark_case, session);
}

}  // namespace

// The clocks call a function, and a loop's body is none. So they run as a coroutine, which pauses
// wherever they would call it.
class TimedLoop::Sampler {
 public:
  Sampler(benchmark::State& state, cudaStream_t stream, std::function<void()> before)
      : state_(state), stream_(stream), before_(std::move(before)) {}
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;

  // After a break, a return or an exception, the stream is still held.
  ~Sampler() {
    left_early_ = true;
    if (started_ && sampling_.resume()) std::abort();
  }

  bool wants_a_call() {
    if (!started_ && !state_.KeepRunningBatch(iterations_)) return false;
    started_ = true;
    if (sampling_.resume()) return true;
    return state_.KeepRunningBatch(iterations_);  // Now false, which ends the library's loop.
  }

 private:
  void run_body() {
    timing_was_paused = false;
    if (!left_early_) sampling_.pause();
    if (left_early_ || has_ended(state_)) throw CallFailed("it left its loop before it was timed");
    if (timing_was_paused) {
      throw CallFailed(
          "PauseTiming() cannot stop the card's clock; give that work to timed() as a third "
          "argument");
    }
    check(cudaGetLastError(), "a kernel launch");
  }

  void sample() {
    Session* reported = reported_session();
    try {
      if (state_.threads() > 1) throw CallFailed("warpwatch::timed takes only one thread");
      const Job job{.call = [this] { run_body(); },
                    .arithmetic = std::nullopt,
                    .before = before_,
                    .may_be_captured = false};
      const Result result =
          time_loop(job, stream_, reported != nullptr ? *reported : lone_session());
      state_.SetIterationTime(result.seconds * static_cast<double>(iterations_));
      if (reported != nullptr) reported->attach_to(state_.counters, result);
    } catch (const std::exception& error) {
      if (!has_ended(state_)) state_.SkipWithError(in_words(error));
    }
  }

  benchmark::State& state_;
  cudaStream_t stream_;
  std::function<void()> before_;
  benchmark::IterationCount iterations_ = std::max(state_.max_iterations, kClaimedIterations);
  Coroutine sampling_{[this] { sample(); }};
  bool started_ = false;
  bool left_early_ = false;
};

TimedLoop::TimedLoop(benchmark::State& state, cudaStream_t stream, std::function<void()> before)
    : sampler_(std::make_unique<Sampler>(state, stream, std::move(before))) {}
TimedLoop::~TimedLoop() = default;
bool TimedLoop::wants_a_call() { return sampler_->wants_a_call(); }

}  // namespace warpwatch::internals
