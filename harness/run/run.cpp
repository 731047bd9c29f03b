#include <fmt/format.h>

#include <algorithm>

#include "harness/output/doctor.h"
#include "harness/run/library.h"
#include "harness/selection/selection.h"
#include "support/files.h"
#include "warpwatch/fixture.h"
#include "warpwatch/timed.h"

namespace warpwatch {
namespace {

std::shared_ptr<Fixture> make_attached(Session& session, const Case& benchmark_case) {
  std::shared_ptr<Fixture> fixture = benchmark_case.family->fixture();
  fixture->attach(session, benchmark_case);
  return fixture;
}

// A context in this process would keep the driver warm for the children, so they go first.
void measure_fresh_processes(const std::vector<Case>& cases, Session& session) {
  const Family* announced = nullptr;
  for (const Case& each : cases) {
    if (each.clock() != Clock::kProcess) continue;
    if (std::exchange(announced, each.family) != each.family) {
      fmt::print(stderr, "Timing fresh processes for {}...\n", each.family->name);
    }
    const auto fixture = make_attached(session, each);
    for (int i = 0; i < session.options().repetitions; ++i) {
      session.store_early(each, fixture->measure());
    }
  }
}

// Also before this process has a context, as a card in exclusive-process mode allows only one.
void measure_isolated(const std::vector<Case>& cases, Session& session) {
  const Options& options = session.options();
  const Family* family = nullptr;
  Worker worker;
  for (const Case& each : cases) {
    if (!each.variant->isolated || each.is_first_call() || options.profile) continue;
    if (std::exchange(family, each.family) != each.family) worker = Worker();
    for (int i = 0; i < options.repetitions; ++i)
      session.store_early(each, worker.measure(options.command_line, each));
  }
}

void register_case(const Case& benchmark_case, Session& session) {
  // A fixture warms up by itself, so the library's call for that is answered with nothing.
  auto body = [&session, fixture = make_attached(session, benchmark_case),
               warming = session.options().warm_up_seconds > 0](benchmark::State& state) mutable {
    if (std::exchange(warming, false)) return count_repetition(state);
    session.forget_card_if_reset();
    fixture->Run(state);
  };
  benchmark::RegisterBenchmark(benchmark_case.base_name().c_str(), std::move(body))
      ->UseManualTime();
}

int run_cases(const std::vector<Case>& cases, bool with_plain, const Suite& suite,
              Session& session) {
  const Options& options = session.options();
  if (!options.out.empty()) require_writable(options.out);
  measure_fresh_processes(cases, session);
  measure_isolated(cases, session);
  const bool needs_gpu =
      with_plain || options.require_gpu || options.device != 0 ||
      std::ranges::any_of(cases, [](const Case& each) { return each.variant->needs_gpu; });
  // The cases have passed the filter already.
  if (!with_plain) benchmark::ClearRegisteredBenchmarks();
  benchmark::SetBenchmarkFilter(with_plain ? options.filter : ".");
  for (const Case& each : cases) register_case(each, session);
  const int status = run_registered(suite, session, needs_gpu).exit_status;
  benchmark::ClearRegisteredBenchmarks();
  return status;
}

int dispatch(const Options& options, const Suite& suite) {
  if (!options.help.empty()) {
    fmt::print("{}", options.help);
    return 0;
  }
  const std::string plain = options.cases_file.empty() ? list_plain_benchmarks(options) : "";
  initialise_library(options.library_arguments);
  Session session(options);
  if (options.doctor) return run_doctor(suite, session);
  if (options.worker) {
    serve_as_worker(suite,
                    [&](const Case& each) { return make_attached(session, each)->measure(); });
    return 0;
  }
  const std::vector<Case> cases = select_cases(suite, options, !plain.empty());
  if (options.list) {
    fmt::print("{}", plain);
    for (const Case& each : cases) fmt::print("{}\n", each.name());
    return 0;
  }
  return run_cases(cases, !plain.empty(), suite, session);
}

}  // namespace

int run(int argc, char** argv, const Suite& suite) {
  try {
    return dispatch(parse_options({argv, argv + argc}), suite);
  } catch (const InputError& error) {
    complain(argv[0], error);
    return kBadUsage;
  } catch (const std::exception& error) {
    complain(argv[0], error);
    return kFailed;
  }
}

int run(int argc, char** argv) { return run(argc, argv, {}); }

}  // namespace warpwatch
