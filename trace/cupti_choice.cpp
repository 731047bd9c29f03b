#include "trace/cupti_choice.h"

#include "support/text.h"

namespace warpwatch::trace {

std::vector<std::filesystem::path> cupti_candidates(
    const std::vector<std::filesystem::path>& loaded, const std::string& driver_version,
    int built_major, const std::filesystem::path& built_folder) {
  // The first leaves the search to the loader.
  std::vector<std::filesystem::path> folders{""};
  for (const std::filesystem::path& library : loaded) {
    const std::string name = library.filename();
    // Two would not share the driver. Before 12, its records have another layout.
    if (name.starts_with("libcupti.so.") && name >= "libcupti.so.12") return {library};
    if (!name.starts_with("libcudart.so")) continue;
    // As NVIDIA's wheels and its toolkit have it.
    for (const char* place :
         {".", "../../cuda_cupti/lib", "../extras/CUPTI/lib64", "../../../extras/CUPTI/lib64"})
      folders.push_back(library.parent_path() / place);
  }
  folders.push_back(built_folder);
  // Under WSL the driver's file has no version but the 1 of libcuda.so.1.
  const double driver =
      parse_number(driver_version.substr(0, driver_version.find('.'))).value_or(1);
  std::vector<std::filesystem::path> candidates;
  for (const int major : {built_major, built_major == 12 ? 13 : 12}) {
    if (major >= 13 && driver > 1 && driver < 580) continue;
    for (const std::filesystem::path& folder : folders)
      candidates.push_back(folder / ("libcupti.so." + std::to_string(major)));
  }
  return candidates;
}

}  // namespace warpwatch::trace
