#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpwatch::trace {

// Where a CUPTI may be that suits a program with these libraries and this driver, the best first.
// The last two are of the toolkit that the tracer was built with.
std::vector<std::filesystem::path> cupti_candidates(
    const std::vector<std::filesystem::path>& loaded, const std::string& driver_version,
    int built_major, const std::filesystem::path& built_folder);

}  // namespace warpwatch::trace
