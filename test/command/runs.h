// Runs made up for tests.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "command/explain/explain.h"
#include "command/explain/wording.h"
#include "test/program.h"

namespace warpwatch::test {

// Each benchmark's value in each process.
inline warpwatch::Run run_of(const std::map<std::string, std::vector<double>>& values) {
  warpwatch::Run made{.label = "run"};
  for (const auto& [name, each] : values) {
    made.processes.resize(std::max(made.processes.size(), each.size()));
    for (size_t i = 0; i < each.size(); ++i)
      made.processes[i].measurements.push_back(
          {.name = name, .parts = parse_name(name), .value = each[i]});
  }
  return made;
}

// Milliseconds and calls, in five processes.
inline warpwatch::Run traced(std::map<std::string, std::pair<double, double>> rows) {
  std::pair<double, double> total;
  for (const auto& [name, row] : rows) total = {total.first + row.first, total.second + row.second};
  rows["total"] = total;
  Process process;
  for (const auto& [name, row] : rows)
    process.measurements.push_back({.name = "Trace/" + name,
                                    .value = row.first * 1e6,
                                    .role = name == "total" ? Role::kTraceTotal : Role::kTracePart,
                                    .calls = row.second});
  return {"run", std::vector(5, process)};
}

inline const Judged& find(const Comparison& comparison, const std::string& name) {
  for (const Judged& each : comparison.benchmarks) {
    if (each.name == name) return each;
  }
  throw std::runtime_error("no verdict on " + name);
}

}  // namespace warpwatch::test
