#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "command/formats/input_format.h"
#include "support/input_error.h"

namespace warpwatch {

// A file that is no results at all, unlike one whose results are damaged.
struct NotResults : InputError {
  using InputError::InputError;
};

// One that is not even JSON, although its name says so. It may have held results.
struct Unreadable : NotResults {
  using NotResults::NotResults;
};

// All throw InputError, naming the file, the place and the cause.

std::vector<Process> parse_results(std::string text, const std::string& source,
                                   const ReadOptions& options = {});

// A file, "-" for standard input, or a folder, where what is not results is left out with a
// warning.
Run read_run(const std::filesystem::path& path, const ReadOptions& options = {});

// For a folder of which nothing could be read. `left_out` says why, if it has any files.
[[noreturn]] void refuse_folder(const std::string& folder,
                                const std::vector<std::string>& left_out);

// The files of a folder that are named like results, by name.
std::vector<std::filesystem::path> result_files(const std::filesystem::path& folder);

}  // namespace warpwatch
