// How the warpwatch command scales with the size of its input.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <fstream>

#include "support/child.h"
#include "support/files.h"

namespace warpwatch {
namespace {

// Every row is another benchmark, which is the most work that a row can be.
void write_results(const std::filesystem::path& path, int64_t rows, double scale) {
  std::ofstream file(path);
  file << R"({"context": {}, "benchmarks": [)";
  for (int64_t i = 0; i < rows; ++i) {
    file << fmt::format(R"({0}
    {{
      "name": "Family{1}/variant{2}/size:{3}/manual_time",
      "family_index": {3},
      "per_family_instance_index": 0,
      "run_name": "Family{1}/variant{2}/size:{3}/manual_time",
      "run_type": "iteration",
      "repetitions": 1,
      "repetition_index": 0,
      "threads": 1,
      "iterations": 726,
      "real_time": {4:.16e},
      "cpu_time": {4:.16e},
      "time_unit": "us"
    }})",
                        i == 0 ? "" : ",", i % 20, i % 3, i,
                        scale * static_cast<double>(10 + i % 997));
  }
  file << "]}\n";
}

void time_call(benchmark::State& state, const Command& call) {
  while (state.KeepRunning()) {
    const auto exit = Child(call).wait(std::chrono::minutes(5));
    if (!exit || !exit->succeeded()) return state.SkipWithError("warpwatch failed");
  }
  // Of the largest child so far, so sizes have to rise.
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  state.counters["peak_megabytes"] = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

std::filesystem::path warpwatch() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../warpwatch";
}

// Each card is a copy of a real run of the whole suite.
void fleet(benchmark::State& state, const char* command) {
  const TemporaryFolder folder;
  const std::string results = read_text(WARPWATCH_SOURCE_DIR "/examples/h200/suite.json", SIZE_MAX);
  const size_t context = results.find('{', results.find("\"context\"")) + 1;
  for (int64_t card = 0; card < state.range(0); ++card)
    std::ofstream(folder.path() / fmt::format("{}.json", card))
        << std::string(results).insert(context, fmt::format(R"("gpu_uuid": "{}",)", card));
  time_call(state, {{warpwatch(), command, folder.path(), "--out", folder.path() / "page.html"}});
}

void time_command(benchmark::State& state, const std::string& command, const std::string& out) {
  const TemporaryFolder folder;
  Command call{{warpwatch(), command, "--out", folder.path() / out}};
  for (int side = 0; side < (command == "compare" ? 2 : 1); ++side) {
    call.arguments.push_back(folder.path() / fmt::format("{}.json", side));
    write_results(call.arguments.back(), state.range(0), 1 + 0.01 * side);
  }
  time_call(state, call);
}

// Every kernel has another name on the new side, and nothing else differs.
void renamed_traces(benchmark::State& state) {
  const TemporaryFolder folder;
  Command call{{warpwatch(), "compare", "--out", folder.path() / "verdicts.json"}};
  for (const char* side : {"old", "new"}) {
    call.arguments.push_back(folder.path() / fmt::format("{}.json", side));
    std::ofstream file(call.arguments.back());
    const int64_t count = state.range(0);
    file << fmt::format(
        R"({{"benchmarks": [{{"name": "Trace/total", "real_time": {}, "clock": "device", "calls": {}}})",
        1000 * count * (count + 1) / 2, 10 * count);
    for (int64_t i = 1; i <= count; ++i) {
      file << fmt::format(
          R"(, {{"name": "Trace/kernel/{0}{1}", "real_time": {1}000, "clock": "device", "calls": 10,
        "kernels": [{{"name": "{0}{1}", "code_hash": "{1}"}}]}})",
          side, i);
    }
    file << "]}\n";
  }
  time_call(state, call);
}

BENCHMARK_CAPTURE(time_command, report, "report", "page.html")
    ->Arg(5000)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(fleet, judged, "fleet")->Arg(1000)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(fleet, reported, "report")
    ->Arg(10'000)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(renamed_traces)->Arg(30'000)->Arg(100'000)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(time_command, compare, "compare", "verdicts.json")
    ->Arg(10'000)
    ->Arg(100'000)
    ->Arg(1'000'000)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace warpwatch

BENCHMARK_MAIN();
