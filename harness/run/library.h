// The harness's dealings with Google Benchmark's registry and runner.
#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "harness/run/session.h"
#include "support/input_error.h"

namespace warpwatch {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

// Throws InputError for an argument that it does not know.
void initialise_library(const std::vector<std::string>& arguments);

// The names, a line each, of the benchmarks that the program has registered with the library itself
// and that pass the filter.
std::string list_plain_benchmarks(const Options& options);

struct LibraryRun {
  size_t benchmarks;
  int exit_status;
};

// Runs all that is registered, through the harness's reporters.
LibraryRun run_registered(const Suite& suite, Session& session, bool needs_gpu);
// The session of that run; null outside one.
Session* reported_session();

// Satisfies the library with one call of a benchmark, whatever its minimum time.
void count_repetition(benchmark::State& state);

// Set by State::PauseTiming(), in a program that links warpwatch::timed.
inline thread_local bool timing_was_paused = false;

// By an error or a skip.
template <class State>
bool has_ended(const State& state) {
  if constexpr (requires { state.skipped(); }) {
    return state.skipped();
  } else {
    return state.error_occurred();
  }
}

void complain(const std::string& program, const std::exception& error);

}  // namespace warpwatch
