// The libraries that a command's own LD_PRELOAD and LD_LIBRARY_PATH ask for. The loader passes over
// what it cannot use, so both sides of a gate would run the same code.
#pragma once

#include <filesystem>
#include <vector>

#include "support/child.h"
#include "support/json.h"

namespace warpwatch {

// These throw InputError.
void require_libraries_exist(const Command& command);
// From the files of a traced run's processes.
void require_libraries_loaded(const Command& command, const std::vector<Json>& files);

// Its variables with `first` preloaded, and with paths that hold in any folder. Links go into
// `links`.
std::map<std::string, std::string> preloading(const std::filesystem::path& first,
                                              const Command& command,
                                              const std::filesystem::path& links);

}  // namespace warpwatch
