#include "command/formats/reader.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "command/formats/process_builder.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

void append_processes(const JsonDocument& document, const std::string& source,
                      const ReadOptions& options, std::vector<Process>& processes) {
  std::map<int, ProcessBuilder> builders;
  const DocumentHead head = parse_rows(document, source, [&](Row& row) {
    builders.try_emplace(index_in(row, "process_index"), source, options).first->second.add(row);
  });
  if (!head.has_benchmarks) return;  // A log line that happens to be JSON.
  if (builders.empty()) builders.try_emplace(0, source, options);
  for (auto& [index, builder] : builders) {
    const bool own_context = index >= 0 && index < std::ssize(head.process_contexts);
    processes.push_back({own_context ? head.process_contexts[index] : head.context,
                         builder.finish(), head.finished});
  }
}

}  // namespace

std::vector<Process> parse_results(std::string text, const std::string& source,
                                   const ReadOptions& options) {
  if (trim(text).empty()) throw InputError(source + ": the file is empty");
  const std::vector<JsonDocument> documents = find_json_documents(text, source);
  const auto last_line = 1 + std::ranges::count(text, '\n') - (text.ends_with('\n') ? 1 : 0);
  std::string().swap(text);
  std::vector<Process> processes;
  for (const JsonDocument& document : documents) {
    // What is left of a truncated one is parsed too: a syntax error in it is the likelier cause.
    if (!document.text.empty()) append_processes(document, source, options, processes);
    if (document.truncated) {
      throw InputError(
          fmt::format("{}:{}: truncated: the file ends inside the JSON that starts on line {}; did "
                      "the run finish?",
                      source, last_line, document.first_line));
    }
  }
  if (processes.empty()) {
    throw InputError(fmt::format(
        "{}:1: not Google Benchmark JSON: no object with a \"benchmarks\" array (write one with "
        "--benchmark_out=FILE --benchmark_out_format=json)",
        source));
  }
  return processes;
}

std::vector<fs::path> result_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    // Hidden files are editors' drafts, or the "._" twins that macOS leaves.
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && strcasecmp(entry.path().extension().c_str(), ".json") == 0)
      files.push_back(entry.path());
  }
  if (error) throw InputError(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  if (files.empty()) throw InputError(folder.string() + ": the folder has no .json file");
  std::ranges::sort(files);
  return files;
}

Run read_run(const fs::path& path, const ReadOptions& options) {
  std::error_code ignored;
  Run run{.label = path == "-" ? "standard input" : path.string()};
  for (const fs::path& file :
       fs::is_directory(path, ignored) ? result_files(path) : std::vector{path}) {
    std::ranges::move(parse_results(read_text(file, kMostFileBytes),
                                    file == "-" ? run.label : file.string(), options),
                      std::back_inserter(run.processes));
  }
  return run;
}

}  // namespace warpwatch
