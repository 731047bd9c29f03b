// Google Benchmark's reporters can carry neither a kernel list nor a context that is measured. So
// the target warpwatch::timed has the linker send two calls of an ordinary main here, and a third
// that a timed loop has to refuse.
#include "harness/run/library.h"

namespace warpwatch {

// Both sides of the linker's --wrap, on the library's symbols.
#define WARPWATCH_INITIALIZE "_ZN9benchmark10InitializeEPiPPcPFvvE"
#define WARPWATCH_RUN "_ZN9benchmark22RunSpecifiedBenchmarksEv"
#define WARPWATCH_PAUSE "_ZN9benchmark5State11PauseTimingEv"
void real_initialize(int* argc, char** argv, void (*help)()) asm("__real_" WARPWATCH_INITIALIZE);
void our_initialize(int* argc, char** argv, void (*help)()) asm("__wrap_" WARPWATCH_INITIALIZE);
size_t real_run() asm("__real_" WARPWATCH_RUN);
size_t our_run() asm("__wrap_" WARPWATCH_RUN);
void real_pause(benchmark::State* state) asm("__real_" WARPWATCH_PAUSE);
void our_pause(benchmark::State* state) asm("__wrap_" WARPWATCH_PAUSE);

namespace {

// The program's name and the library's flags. Any others are the program's own.
std::vector<std::string>& library_arguments() {
  static std::vector<std::string> arguments;
  return arguments;
}

}  // namespace

void our_initialize(int* argc, char** argv, void (*help)()) {
  library_arguments().clear();
  for (int i = 0; argc != nullptr && i < *argc; ++i) {
    if (i == 0 || std::string_view(argv[i]).starts_with("--benchmark_"))
      library_arguments().emplace_back(argv[i]);
  }
  real_initialize(argc, argv, help);
}

void our_pause(benchmark::State* state) {
  real_pause(state);
  timing_was_paused = true;
}

size_t our_run() {
  if (library_arguments().empty()) return real_run();
  try {
    Options options = parse_options(library_arguments());
    if (options.list) return real_run();
    options.device = current_device();
    Session session(options);
    return run_registered({}, session, true).benchmarks;
  } catch (const InputError& error) {
    complain(library_arguments()[0], error);
    std::exit(kBadUsage);
  }
}

}  // namespace warpwatch
