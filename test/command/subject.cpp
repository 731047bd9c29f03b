// A real Google Benchmark program whose times and faults are set by its environment:
//   SUBJECT       NAME=WHAT pairs, separated by ';'. WHAT is microseconds, "noisy", "crash",
//                 "hang", "error", or "crash_after_first" to crash unless it runs alone.
//   SUBJECT_MANY  how many more to register, with long names and noisy times, or steady ones if
//                 SUBJECT_NOISE is 0.
//   SUBJECT_LOG   a file to which each run of a benchmark appends SUBJECT_TAG, its name and pid.
//   SUBJECT_EXIT  the exit status after running any.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

namespace {

std::string setting(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

// Alternates with the runs so far, so that no number of processes can decide it.
double noisy_microseconds() {
  static const double microseconds = [] {
    const std::string counter = setting("SUBJECT_LOG") + setting("SUBJECT_TAG") + ".count";
    std::ofstream file(counter, std::ios::app);
    return (file << '.').tellp() % 2 == 0 ? 100.0 : 121.0;
  }();
  return microseconds;
}

bool ran_any = false;

void behave(benchmark::State& state, const std::string& name, const std::string& what) {
  static std::string first = name;
  static std::string last;
  if (last != name) {
    std::ofstream(setting("SUBJECT_LOG"), std::ios::app)
        << setting("SUBJECT_TAG") << '\t' << name << '\t' << getpid() << '\n';
  }
  last = name;
  ran_any = true;
  if (what == "crash" || (what == "crash_after_first" && first != name)) std::raise(SIGKILL);
  if (what == "hang") pause();
  if (what == "error") return state.SkipWithError("wrong result");
  const double microseconds =
      what == "noisy" ? noisy_microseconds() : std::max(std::strtod(what.c_str(), nullptr), 1.0);
  while (state.KeepRunning()) state.SetIterationTime(microseconds * 1e-6);
}

void add(const std::string& name, const std::string& what) {
  benchmark::RegisterBenchmark(name.c_str(),
                               [=](benchmark::State& state) { behave(state, name, what); })
      ->UseManualTime()
      ->Iterations(1);
}

}  // namespace

int main(int argc, char** argv) {
  std::istringstream pairs(setting("SUBJECT", "a=100"));
  for (std::string pair; std::getline(pairs, pair, ';');)
    add(pair.substr(0, pair.rfind('=')), pair.substr(pair.rfind('=') + 1));
  for (int i = 0; i < std::stoi(setting("SUBJECT_MANY", "0")); ++i) {
    add(std::to_string(i) + "<with.a(long)[name]>/" + std::string(54, 'x'),
        setting("SUBJECT_NOISE", "1") == "0" ? "110" : "noisy");
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
  return ran_any ? std::stoi(setting("SUBJECT_EXIT", "0")) : 0;
}
