#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "harness/output/doctor.h"
#include "harness/output/reporter.h"
#include "harness/run/session.h"
#include "harness/selection/selection.h"
#include "schema/keys.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"
#include "warpwatch/fixture.h"

namespace warpwatch {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

// The library calls this and then exits 0 when it dislikes the value of one of its flags.
void refuse_library_flag() {
  fmt::print(stderr, "a --benchmark_ flag has a value that is not valid; see --help\n");
  std::exit(kBadUsage);
}

void initialise_library(const Options& options) {
  // The library keeps a pointer to the program's name.
  static std::vector<std::string> arguments;
  arguments = options.library_arguments;
  std::vector<char*> pointers;
  pointers.reserve(arguments.size());
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  auto count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data(), refuse_library_flag);
  if (count > 1) {
    throw InputError(fmt::format(
        "unknown argument '{}'; valid: --sweep, --cases, --quick, --autotune, --device, "
        "--require_gpu, --l2, --precision, --budget, --load, --no_cupti, --profile, --doctor and "
        "the --benchmark_ "
        "flags in --help",
        pointers[1]));
  }
}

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

void warn_of(Environment& environment) {
  std::vector<std::string> warnings;
  for (const Finding& finding : diagnose(environment)) {
    if (finding.level != Finding::Level::kWarning) continue;
    fmt::print(stderr, "warning: {}; {}\n", finding.text, finding.remedy);
    warnings.push_back(finding.text);
  }
  environment[keys::kWarnings] = fmt::to_string(fmt::join(warnings, "; "));
}

int run_cases(const std::vector<Case>& cases, const Suite& suite, Session& session) {
  const Options& options = session.options();
  if (!options.out.empty()) require_writable(options.out);
  measure_fresh_processes(cases, session);
  measure_isolated(cases, session);
  const bool needs_gpu =
      options.require_gpu || options.device != 0 ||
      std::ranges::any_of(cases, [](const Case& each) { return each.variant->needs_gpu; });
  Environment environment =
      describe_environment(suite, session, needs_gpu ? session.try_gpu() : nullptr);
  warn_of(environment);

  for (const Case& each : cases) {
    benchmark::RegisterBenchmark(each.base_name().c_str(), [fixture = make_attached(session, each)](
                                                               benchmark::State& state) {
      fixture->Run(state);
    })->UseManualTime();
  }
  Reporter display(session, environment, Destination::kStandardOutput);
  Reporter file(session, environment, Destination::kFile);
  benchmark::RunSpecifiedBenchmarks(&display, options.out.empty() ? nullptr : &file);
  benchmark::ClearRegisteredBenchmarks();

  const bool no_gpu = !session.no_gpu_reason().empty();
  if (no_gpu) {
    fmt::print(stderr, "{} GPU benchmarks did not run: {}\n", session.count(Outcome::kNoGpu),
               session.no_gpu_reason());
  }
  if (file.write_failed()) throw InputError("cannot write all of " + options.out);
  const size_t failures = session.count(Outcome::kFailed);
  if (failures > 0) fmt::print(stderr, "{} of {} benchmarks failed\n", failures, cases.size());
  return failures > 0 || (no_gpu && options.require_gpu) ? kFailed : 0;
}

int dispatch(const Options& options, const Suite& suite) {
  if (!options.help.empty()) {
    fmt::print("{}", options.help);
    return 0;
  }
  initialise_library(options);
  Session session(options);
  if (options.doctor) return run_doctor(suite, session);
  if (options.worker) {
    serve_as_worker(suite,
                    [&](const Case& each) { return make_attached(session, each)->measure(); });
    return 0;
  }
  const std::vector<Case> cases = select_cases(suite, options);
  if (options.list) {
    for (const Case& each : cases) fmt::print("{}\n", each.name());
    return 0;
  }
  return run_cases(cases, suite, session);
}

}  // namespace

int run(int argc, char** argv, const Suite& suite) {
  const auto complain = [&](const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", std::filesystem::path(argv[0]).filename().string(),
               printable(in_words(error)));
  };
  try {
    return dispatch(parse_options({argv, argv + argc}), suite);
  } catch (const InputError& error) {
    complain(error);
    return kBadUsage;
  } catch (const std::exception& error) {
    complain(error);
    return kFailed;
  }
}

}  // namespace warpwatch
