#include "command/formats/benchmark_json.h"

#include <fmt/format.h>

#include <algorithm>

#include "command/formats/foreign_formats.h"
#include "command/formats/process_builder.h"
#include "command/formats/row_parser.h"
#include "schema/trace.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

bool recognises(std::string_view text) {
  // Other tools have a list of "benchmarks" too.
  return has_key(text, keys::kRealTime) ||
         ((has_key(text, keys::kContext) || has_key(text, keys::kRows)) &&
          !has_key(text, "nvbench") && !foreign_format(text));
}

std::vector<Process> parse(std::string text, const std::string& source,
                           const ReadOptions& options) {
  const std::vector<JsonDocument> documents = find_json_documents(text, source);
  const auto last_line = 1 + std::ranges::count(text, '\n') - (text.ends_with('\n') ? 1 : 0);
  std::string().swap(text);
  std::vector<Process> processes;
  for (const JsonDocument& document : documents) {
    // What is left of a truncated one is parsed too: a syntax error in it is the likelier cause.
    if (!document.text.empty()) {
      std::ranges::move(processes_in(document, source, options), std::back_inserter(processes));
    }
    if (document.truncated) {
      throw InputError(
          fmt::format("{}:{}: truncated: the file ends inside the JSON that starts on line {}; did "
                      "the run finish?",
                      source, last_line, document.first_line));
    }
  }
  return processes;
}

// A benchmark may have a name like a trace's row, but only a trace has a total with calls.
void mark_trace(Process& process) {
  const auto total = std::ranges::find(process.measurements, kTraceTotal, &Measurement::name);
  if (total == process.measurements.end() || total->calls == 0) return;
  for (Measurement& each : process.measurements) {
    if (each.name.starts_with(kTracePrefix)) each.role = Role::kTracePart;
  }
  total->role = Role::kTraceTotal;
  // Older traces say so only in a warning.
  process.lost_records =
      process.context.contains(keys::kTraceLostRecords) ||
      process.setting(keys::kWarnings).find("no time is known") != std::string::npos;
}

const Registered<InputFormat> kFormat({"Google Benchmark JSON", ".json", recognises, parse});

}  // namespace

std::vector<Process> processes_in(const JsonDocument& document, const std::string& source,
                                  const ReadOptions& options) {
  std::map<int, ProcessBuilder> builders;
  const DocumentHead head = parse_rows(document, source, [&](FileRow& row) {
    builders.try_emplace(index_in(row, keys::kProcessIndex), source, options)
        .first->second.add(row);
  });
  if (!head.has_benchmarks) return {};  // A log line that happens to be JSON.
  if (builders.empty()) builders.try_emplace(0, source, options);
  std::vector<Process> processes;
  for (auto& [index, builder] : builders) {
    const bool own_context = index >= 0 && index < std::ssize(head.process_contexts);
    processes.push_back({own_context ? head.process_contexts[index] : head.context,
                         builder.finish(), head.finished});
    processes.back().mark_round();
    mark_trace(processes.back());
  }
  return processes;
}

}  // namespace warpwatch
