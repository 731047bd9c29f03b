#include "command/formats/trace_results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "command/formats/wall_results.h"
#include "schema/keys.h"
#include "schema/trace.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

void add_to(Json& sum, const Json& part, const char* key) {
  sum[key] = sum.value(key, int64_t{0}) + part.value(key, int64_t{0});
}

void merge_kernels(Json& kernels, const Json& more) {
  for (const Json& kernel : more) {
    const auto same = std::ranges::find_if(kernels, [&](const Json& each) {
      return std::ranges::all_of(
          std::array{"name", "grid", "block", "registers", "shared_bytes", "code_hash"},
          [&](const char* key) { return each.value(key, Json()) == kernel.value(key, Json()); });
    });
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
      for (const char* key : {keys::kCase, keys::kOperator}) {
        if (row.contains(key)) merged[key] = row[key];
      }
      if (row.contains(keys::kKernels)) merged[keys::kByShape] = true;
      for (const char* key : {keys::kKernels, keys::kTransfers}) {
        if (row.contains(key)) merge_kernels(merged[key], row[key]);
      }
    }
  }
  if (!processes.empty()) total.update(processes[0]->value(keys::kTraceLimits, Json::object()));
  std::vector<Json> rows{total};
  for (auto& [name, row] : by_name) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Json& row) { return row[keys::kRealTime].get<double>(); });
  return rows;
}

void add_wall_rows(const std::vector<const Json*>& processes, std::vector<Json>& rows) {
  for (const Json& row : merge_wall_rows(processes)) {
    rows.push_back(new_row(row.at(keys::kName)));
    rows.back()[keys::kClock] = kHostClock;
    rows.back().update(row);
  }
}

// What a trace lacks.
struct Shortfall {
  uint64_t records = 0;
  bool has_crash = false;
  std::set<std::string> sentences;

  // `known` is what CUPTI has itself given up on.
  void add(const Member& member, const Tally& tally, uint64_t known) {
    const uint64_t launches = tally.launches;
    const uint64_t unsaved = launches - std::min(launches, tally.saved_launches.load());
    const auto say = [&](const std::string& what) {
      sentences.insert(fmt::format(
          "a process of {} {}{}", to_utf8(member.program.data()), what,
          unsaved == 0 ? ""
                       : fmt::format("; {} of its {} launches are missing", unsaved, launches)));
    };
    records += known;
    if (known > 0) {
      sentences.insert(
          fmt::format("no time is known for {} of the kernels and copies: CUPTI dropped them, or "
                      "they were still running at the end",
                      known));
    }
    if (member.calls() == 0) return;
    if (member.cannot_write) {
      say("could not write its file");
    } else if (member.exit_status != 0 && !member.was_stopped) {
      say(fmt::format("exited with status {}", member.exit_status.load()));
      has_crash = true;
    } else if (member.has_exited) {
      if (launches == tally.launches_when_asked) return;
      say("launched kernels while it was exiting");
    } else if (member.is_exiting) {
      say("could not save as it exited");
    } else if (member.was_stopped) {
      if (tally.calls == tally.calls_when_asked && unsaved <= known) return;
      say("was stopped at its work");
    } else {
      say("crashed or was killed from outside");
      has_crash = true;
    }
    // A copy may be all that is missing. A crash has its own mark.
    records += std::max<uint64_t>(unsaved - std::min(unsaved, known), has_crash ? 0 : 1);
  }
};

void merge_contexts(const std::vector<const Json*>& processes, const Shortfall& shortfall,
                    Json& context) {
  std::map<std::string, std::set<std::string>> values;
  if (!shortfall.sentences.empty()) values[keys::kWarnings] = shortfall.sentences;
  for (const Json* process : processes) {
    for (const Json& warning : process->at(keys::kWarnings))
      values[keys::kWarnings].insert(warning);
    for (const auto& [key, value] : process->at(keys::kContext).items()) {
      if (value != kNotInUse) values[key].insert(value.get<std::string>());
    }
  }
  if (shortfall.records > 0) context[keys::kTraceLostRecords] = fmt::to_string(shortfall.records);
  for (const auto& [key, all] : values)
    context[key] = fmt::to_string(fmt::join(all, key == keys::kWarnings ? "; " : ", "));
  for (const auto& [key, title] : keys::kHeadlines) context.emplace(key, kNotInUse);
}

}  // namespace

Json rows_of_processes(const std::vector<Json>& files) {
  std::vector<const Json*> processes(files.size());
  std::ranges::transform(files, processes.begin(), [](const Json& file) { return &file; });
  std::vector<Json> rows = merge_rows(processes);
  add_wall_rows(processes, rows);
  return rows;
}

Json trace_results(const Roster& roster, const std::vector<Json>& files, Json context,
                   const std::vector<std::string>& ranges, bool ended_well, bool is_light) {
  if (files.empty())
    throw InputError("the program never started CUDA, so there is nothing to trace");
  if (roster.has_overflowed())
    throw InputError(
        fmt::format("cannot trace more than {} processes that start CUDA", Roster::kMostMembers));
  std::vector<const Json*> counted;
  Shortfall shortfall;
  for (size_t place = 0; const Json& file : files) {
    const Member& member = roster.members()[place++];
    const Part part = roster.part_of(member);
    if (!file.is_null() && !file.at(keys::kTraceError).get<std::string>().empty())
      throw InputError("cannot trace: " + file[keys::kTraceError].get<std::string>());
    // Otherwise it was last saved before any region opened.
    const bool counts = !file.is_null() && file.at(keys::kTracePart) == part;
    if (counts) counted.push_back(&file);
    shortfall.add(member, member.tallies.at(part),
                  counts ? file.at(keys::kTraceLost).get<uint64_t>() : 0);
  }
  for (size_t place = 0; place < ranges.size(); ++place) {
    // A run that was cut short may not have come to all.
    if ((roster.ranges_opened >> place & 1) == 0 && (ended_well || !roster.has_region))
      throw InputError(fmt::format("the program opened no NVTX range called '{}'", ranges[place]));
  }
  std::vector<Json> rows = merge_rows(counted);
  if (is_light) rows.clear();
  if (rows.size() == 1 && !shortfall.sentences.empty())
    throw InputError(fmt::format("nothing was recorded: {}", fmt::join(shortfall.sentences, "; ")));
  if (rows.size() == 1)
    throw InputError(fmt::format("the program ran nothing on the GPU{}",
                                 roster.has_region ? " within its region" : ""));
  add_wall_rows(counted, rows);
  merge_contexts(counted, shortfall, context);
  context[keys::kResultsFormat] = fmt::to_string(kFormatVersion);
  context[keys::kTraceRegion] = roster.has_region ? kProfilerRegion : kWholeRun;
  if (!ranges.empty()) {
    context[keys::kTraceRegion] =
        fmt::format("the NVTX range{} {}", ranges.size() == 1 ? "" : "s", fmt::join(ranges, ", "));
  }
  return {{keys::kContext, context},
          {keys::kFinished, ended_well && !shortfall.has_crash},
          {keys::kRows, rows}};
}

}  // namespace warpwatch
