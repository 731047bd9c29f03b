// Takes nvbench's flags and writes its JSON, for the benchmark `copy` on the axis n = 1, 2 and 3.
// SLOWDOWN multiplies the time of n = 2, and THROWS makes n = 3 throw. With PYTHON, it fails as the
// bindings do.
#include <fstream>
#include <iostream>
#include <set>

#include "support/json.h"

using warpwatch::Json;

namespace {

Json state_of(const std::string& n) {
  const char* slowdown = std::getenv("SLOWDOWN");
  const double seconds = 1e-4 * (n == "2" && slowdown != nullptr ? std::stod(slowdown) : 1);
  const auto summary = [](const char* tag, double value) {
    return Json{{"tag", tag}, {"data", {{{"name", "value"}, {"value", std::to_string(value)}}}}};
  };
  Json state{{"device", 0},
             {"axis_values", {{{"name", "n"}, {"value", n}}}},
             {"summaries",
              {summary("nv/cold/sample_size", 100), summary("nv/cold/time/gpu/mean", seconds),
               summary("nv/cold/time/gpu/stdev/relative", 0.01)}},
             {"is_skipped", n == "3" && std::getenv("THROWS") != nullptr},
             {"skip_reason", "Unexpected error: out of luck"}};
  std::ofstream("states", std::ios::app) << n;
  return state;
}

}  // namespace

int main(int argc, char** argv) try {
  std::string out;
  std::set<std::string> chosen;
  for (int i = 1; i < argc; i += 2) {
    const std::string flag = argv[i];
    if (i + 1 == argc ||
        !std::set<std::string>{"--json", "--markdown", "--benchmark", "-b", "--axis"}.contains(
            flag))
      throw std::runtime_error("Unrecognized command-line argument: " + flag);
    if (flag == "--json") out = argv[i + 1];
    if (flag == "--axis") chosen.emplace(argv[i + 1] + 2);
  }
  Json states;
  for (const std::string& n : chosen.empty() ? std::set<std::string>{"1", "2", "3"} : chosen)
    states.push_back(state_of(n));
  const Json version{{"json", {{"major", 1}}}, {"nvbench", {{"string", "0.1.0"}}}};
  std::ofstream(out) << Json{
      {"meta", {{"version", version}}},
      {"devices", {{{"id", 0}, {"name", "Card"}}}},
      {"benchmarks", {{{"name", "copy"}, {"index", 0}, {"devices", {0}}, {"states", states}}}}};
} catch (const std::exception& error) {
  std::cerr << (std::getenv("PYTHON") != nullptr ? "RuntimeError: nvbench/option_parser.cu:1: "
                                                 : "\nNVBench encountered an error:\n\n")
            << error.what() << '\n';
  return 1;
}
