#include <fmt/format.h>

#include <algorithm>

#include "harness/clocks/visits.h"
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
    std::deque<Result> results(session.options().repetitions);
    std::ranges::generate(results, [&] { return fixture->measure(); });
    session.store_early(each, std::move(results));
  }
}

// The isolated cases of a family share a worker, and so do all the others.
void measure_in_workers(std::vector<Case> cases, const Options& options,
                        const std::function<void(const Case&, std::deque<Result>)>& take) {
  std::ranges::stable_partition(cases, [](const Case& each) { return each.variant->isolated; });
  const Family* apart = nullptr;
  Worker worker;
  for (const Case& each : cases) {
    const Family* family = each.variant->isolated ? each.family : nullptr;
    if (std::exchange(apart, family) != family) worker = Worker();
    std::deque<Result> results(options.repetitions);
    std::ranges::generate(results, [&] { return worker.measure(options.command_line, each); });
    take(each, std::move(results));
  }
}

// Before this process has a context, as a card in exclusive-process mode allows only one. The fresh
// processes come between a case's two visits, which puts those far apart.
void measure_elsewhere(const std::vector<Case>& cases, Session& session) {
  const Options& options = session.options();
  const auto those = [&](auto wanted) {
    std::vector<Case> found;
    std::ranges::copy_if(cases, std::back_inserter(found), wanted);
    return found;
  };
  measure_in_workers(those([&](const Case& each) { return visits_twice(each, options); }), options,
                     std::bind_front(&Session::store_first_visits, &session));
  measure_fresh_processes(cases, session);
  measure_in_workers(those([&](const Case& each) {
                       return each.variant->isolated && !options.profile &&
                              !session.has_early(each);
                     }),
                     options, std::bind_front(&Session::store_early, &session));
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
  measure_elsewhere(cases, session);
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
