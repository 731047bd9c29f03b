#include "command/formats/trace_results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "schema/keys.h"
#include "schema/trace.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

void add_to(Json& sum, const Json& part, const char* key) {
  sum[key] = sum.value(key, int64_t{0}) + part.value(key, int64_t{0});
}

void merge_kernels(Json& kernels, const Json& more) {
  for (const Json& kernel : more) {
    const auto same =
        std::ranges::find(kernels, kernel["name"], [](const Json& each) { return each["name"]; });
    if (same == kernels.end()) {
      kernels.push_back(kernel);
      continue;
    }
    for (const char* key : {"launches", "ns"}) add_to(*same, kernel, key);
  }
}

Json new_row(const std::string& name) {
  return {{keys::kName, name},     {keys::kRunName, name}, {keys::kRunType, kIterationRow},
          {keys::kIterations, 1},  {keys::kRealTime, 0},   {keys::kCpuTime, 0},
          {keys::kTimeUnit, "ns"}, {keys::kCalls, 0},      {keys::kClock, kDeviceClock}};
}

// The total, and then the longest first.
std::vector<Json> merge_rows(const std::vector<const Json*>& processes) {
  std::map<std::string, Json> by_name;
  Json total = new_row(kTraceTotal);
  for (const Json* process : processes) {
    for (const Json& row : process->at(keys::kRows)) {
      const std::string name = row.at(keys::kName);
      Json& merged = by_name.try_emplace(name, new_row(name)).first->second;
      for (const char* key : {keys::kRealTime, keys::kCalls}) {
        add_to(merged, row, key);
        add_to(total, row, key);
      }
      if (row.contains(keys::kCase)) merged[keys::kCase] = row[keys::kCase];
      for (const char* key : {keys::kKernels, keys::kTransfers}) {
        if (row.contains(key)) merge_kernels(merged[key], row[key]);
      }
    }
  }
  std::vector<Json> rows{total};
  for (auto& [name, row] : by_name) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Json& row) { return row[keys::kRealTime].get<double>(); });
  return rows;
}

void merge_contexts(const std::vector<const Json*>& processes, Json& context) {
  std::map<std::string, std::set<std::string>> values;
  int64_t lost = 0;
  for (const Json* process : processes) {
    lost += process->at(keys::kTraceLost).get<int64_t>();
    for (const auto& [key, value] : process->at(keys::kContext).items()) {
      if (value != kNotInUse) values[key].insert(value.get<std::string>());
    }
  }
  if (lost > 0) {
    context[keys::kTraceLostRecords] = fmt::to_string(lost);
    values[keys::kWarnings].insert(
        fmt::format("no time is known for {} of the kernels and copies: CUPTI dropped them, or "
                    "they were still running at the end",
                    lost));
  }
  for (const auto& [key, all] : values) context[key] = fmt::to_string(fmt::join(all, ", "));
  for (const auto& [key, title] : keys::kHeadlines) context.emplace(key, kNotInUse);
}

}  // namespace

Json trace_results(const std::vector<Json>& processes, Json context, const std::string& range,
                   bool ended_well) {
  if (processes.empty())
    throw InputError("the program never started CUDA, so there is nothing to trace");
  bool has_region = false;
  for (const Json& process : processes) {
    if (const std::string error = process.at(keys::kTraceError); !error.empty())
      throw InputError("cannot trace: " + error);
    has_region |= process.at(keys::kTraceHasRegion).get<bool>();
  }
  if (!range.empty() && !has_region)
    throw InputError(fmt::format("the program opened no NVTX range called '{}'", range));
  std::vector<const Json*> counted;
  for (const Json& process : processes) {
    if (process[keys::kTraceHasRegion] != has_region) continue;
    counted.push_back(&process);
    ended_well &= process.at(keys::kFinished) == true || process.at(keys::kRows).empty();
  }
  const std::vector<Json> rows = merge_rows(counted);
  if (rows.size() == 1)
    throw InputError(fmt::format("the program ran nothing on the GPU{}",
                                 has_region ? " within its region" : ""));
  merge_contexts(counted, context);
  context[keys::kResultsFormat] = fmt::to_string(kFormatVersion);
  context[keys::kTraceRegion] = has_region ? "cudaProfilerStart to Stop" : "the whole run";
  if (!range.empty()) context[keys::kTraceRegion] = "the NVTX range " + range;
  return {{keys::kContext, context}, {keys::kFinished, ended_well}, {keys::kRows, rows}};
}

}  // namespace warpwatch
