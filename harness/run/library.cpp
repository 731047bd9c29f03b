#include "harness/run/library.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <sstream>

#include "harness/device/activity.h"
#include "harness/output/reporter.h"
#include "schema/keys.h"
#include "support/text.h"

namespace warpwatch {
namespace {

Session* running = nullptr;

// The library calls this and then exits 0 when it dislikes the value of one of its flags.
void refuse_library_flag() {
  fmt::print(stderr, "a --benchmark_ flag has a value that is not valid; see --help\n");
  std::exit(kBadUsage);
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

}  // namespace

void initialise_library(const std::vector<std::string>& arguments) {
  // The library keeps a pointer to the program's name.
  static std::vector<std::string> kept;
  kept = arguments;
  std::vector<char*> pointers;
  pointers.reserve(kept.size());
  for (std::string& argument : kept) pointers.push_back(argument.data());
  auto count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data(), refuse_library_flag);
  if (count > 1) {
    throw InputError(fmt::format(
        "unknown argument '{}'; valid: --sweep, --cases, --quick, --autotune, --device, "
        "--require_gpu, --l2, --precision, --budget, --load, --no_cupti, --profile, --doctor and "
        "the --benchmark_ flags in --help",
        pointers[1]));
  }
}

std::string list_plain_benchmarks(const Options& options) {
  // The library shows its registry in no other way.
  initialise_library({options.command_line[0], "--benchmark_list_tests=true", "--benchmark_out="});
  std::ostringstream names;
  std::ostringstream complaints;
  benchmark::ConsoleReporter listing;
  listing.SetOutputStream(&names);
  listing.SetErrorStream(&complaints);
  // Its expressions are slow to compile, and most programs have no such benchmark.
  if (benchmark::RunSpecifiedBenchmarks(&listing, ".") == 0) return "";
  names.str("");
  benchmark::RunSpecifiedBenchmarks(&listing, options.filter);
  return names.str();
}

LibraryRun run_registered(const Suite& suite, Session& session, bool needs_gpu) {
  const Options& options = session.options();
  Gpu* gpu = needs_gpu ? session.try_gpu() : nullptr;
  Environment environment = describe_environment(suite, session, gpu);
  if (gpu != nullptr) gpu->shared<ActivityLog>().detach();
  warn_of(environment);

  Reporter display(session, environment, Destination::kStandardOutput);
  Reporter file(session, environment, Destination::kFile);
  running = &session;
  const size_t count =
      benchmark::RunSpecifiedBenchmarks(&display, options.out.empty() ? nullptr : &file);
  running = nullptr;

  const bool no_gpu = !session.no_gpu_reason().empty();
  if (no_gpu && (options.require_gpu || display.count(Outcome::kNoGpu) > 0)) {
    fmt::print(stderr, "{} did not run: {}\n",
               counted(display.count(Outcome::kNoGpu), "GPU benchmark"), session.no_gpu_reason());
  }
  if (file.write_failed()) throw InputError("cannot write all of " + options.out);
  const size_t failures = display.count(Outcome::kFailed);
  if (failures > 0) fmt::print(stderr, "{} of {} failed\n", failures, counted(count, "benchmark"));
  return {count, failures > 0 || (no_gpu && options.require_gpu) ? kFailed : 0};
}

Session* reported_session() { return running; }

void count_repetition(benchmark::State& state) {
  constexpr double kAnAge = 1e12;
  while (state.KeepRunningBatch(state.max_iterations)) state.SetIterationTime(kAnAge);
}

void complain(const std::string& program, const std::exception& error) {
  fmt::print(stderr, "{}: {}\n", std::filesystem::path(program).filename().string(),
             printable(in_words(error)));
}

}  // namespace warpwatch
