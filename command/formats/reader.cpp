#include "command/formats/reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>

#include "command/formats/json_text.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

std::string titles_of_formats() {
  std::vector<const char*> titles;
  for (const InputFormat& format : Registered<InputFormat>::all()) titles.push_back(format.title);
  return fmt::to_string(fmt::join(titles, " or "));
}

bool has_extension_of_results(const fs::path& file) {
  return std::ranges::any_of(Registered<InputFormat>::all(), [&](const InputFormat& format) {
    return strcasecmp(file.extension().c_str(), format.extension) == 0;
  });
}

}  // namespace

std::vector<Process> parse_results(std::string text, const std::string& source,
                                   const ReadOptions& options) {
  if (trim(text).empty()) throw InputError(source + ": the file is empty");
  std::vector<Process> processes;
  const auto& formats = Registered<InputFormat>::all();
  const auto format =
      std::ranges::find_if(formats, [&](const InputFormat& each) { return each.recognises(text); });
  if (format != formats.end()) processes = format->parse(std::move(text), source, options);
  if (processes.empty()) {
    throw InputError(fmt::format(
        "{}:1: not {} (write that with --benchmark_out=FILE --benchmark_out_format=json)", source,
        titles_of_formats()));
  }
  return processes;
}

std::vector<fs::path> result_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    // Hidden files are editors' drafts, or the "._" twins that macOS leaves.
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && has_extension_of_results(entry.path())) files.push_back(entry.path());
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
