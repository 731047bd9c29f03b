#include "trace/libraries.h"

#include <cuda.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <library_types.h>
#include <link.h>

#include <filesystem>
#include <ranges>
#include <set>
#include <vector>

#include "schema/keys.h"
#include "support/symbols.h"
#include "support/text.h"
#include "trace/cupti_choice.h"

namespace warpwatch::trace {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path, ignored);
}

std::string version_of(const fs::path& library, const char* get_property) {
  const auto part = [&](libraryPropertyType which) {
    int value = 0;
    call_if_present(library.c_str(), get_property, which, &value);
    return value;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

// Of two files of one major version, the one that was loaded first serves.
std::map<std::string, fs::path> by_major(std::string_view prefix) {
  std::map<std::string, fs::path> first;
  for (const fs::path& library : loaded_libraries(prefix))
    first.emplace(major_version_of(resolved(library)), library);
  return first;
}

std::string versions_of(const char* prefix, const char* get_property) {
  std::set<std::string> versions;
  for (const auto& [major, library] : by_major(prefix))
    versions.insert(version_of(library, get_property));
  return versions.empty() ? kNotInUse : fmt::to_string(fmt::join(versions, ", "));
}

std::string driver_version() {
  constexpr std::string_view kStart = "libcuda.so.";
  for (const fs::path& driver : loaded_libraries("libcuda.so")) {
    const std::string file = resolved(driver).filename();
    if (file.starts_with(kStart)) return file.substr(kStart.size());
  }
  return kNotInUse;
}

// Before CUDA 12, asking would start the runtime.
std::string runtime_version() {
  for (const fs::path& library : loaded_libraries("libcudart.so.")) {
    int version = 0;
    if (library.filename() >= "libcudart.so.12" &&
        call_if_present(library.c_str(), "cudaRuntimeGetVersion", &version))
      return format_cuda_version(version);
  }
  return kNotInUse;
}

}  // namespace

std::vector<fs::path> loaded_libraries(std::string_view prefix) {
  std::vector<fs::path> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* all) {
        static_cast<std::vector<fs::path>*>(all)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  std::erase_if(
      paths, [&](const fs::path& path) { return !path.filename().string().starts_with(prefix); });
  return paths;
}

std::string cublas_mixture() {
  const auto light = by_major("libcublasLt.so");
  for (const auto& [major, classic] : by_major("libcublas.so")) {
    if (!light.contains(major)) continue;
    const std::string version = version_of(classic, "cublasGetProperty");
    const std::string other = version_of(light.at(major), "cublasLtGetProperty");
    if (version != other)
      return fmt::format(
          "the program loaded a mixture of cuBLAS {} ({}) and cuBLASLt {} ({}), which has the "
          "kernels; preload both of one version, cuBLASLt first",
          version, classic.string(), other, light.at(major).string());
  }
  return "";
}

std::string find_cupti() {
  for (const fs::path& file : cupti_candidates(loaded_libraries(), driver_version(),
                                               CUDA_VERSION / 1000, WARPWATCH_CUPTI_FOLDER)) {
    if (find_symbol(file.c_str(), "cuptiSubscribe") != nullptr) return file;
  }
  return "";
}

std::map<std::string, std::string> describe_libraries() {
  return {{keys::kCudaRuntimeVersion, runtime_version()},
          {keys::kDriverVersion, driver_version()},
          {"cublas_version", versions_of("libcublasLt.so", "cublasLtGetProperty")},
          {"cufft_version", versions_of("libcufft.so", "cufftGetProperty")},
          {"cudnn_version", versions_of("libcudnn_graph.so", "cudnnGetProperty")}};
}

std::string cudnn_mixture() {
  // Of two files of one name, the one that was loaded first serves.
  std::set<std::string> seen;
  std::map<std::string, std::string> example_in;
  for (const fs::path& part : loaded_libraries("libcudnn")) {
    const std::string file = part.filename();
    if (seen.insert(file.substr(0, file.find('.'))).second)
      example_in.emplace(resolved(part).parent_path(), part);
  }
  if (example_in.size() < 2) return "";
  return fmt::format(
      "the program loaded a mixture of two cuDNNs, as in {}; preload every libcudnn*.so.9 of one",
      fmt::join(std::views::values(example_in), " and "));
}

}  // namespace warpwatch::trace
