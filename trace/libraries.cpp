#include "trace/libraries.h"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <library_types.h>
#include <link.h>

#include <filesystem>
#include <mutex>
#include <ranges>
#include <set>
#include <vector>

#include "schema/keys.h"
#include "support/symbols.h"
#include "support/text.h"
#include "trace/wrappers.h"

namespace warpwatch::trace {
namespace {

namespace fs = std::filesystem;

// Never freed, since the program's threads can outlive main.
struct Serving {
  std::mutex mutex;
  std::set<std::string> files;
};
Serving& serving() {
  static auto* const only = new Serving();
  return *only;
}

fs::path file_of(void* function) {
  Dl_info found{};
  return dladdr(function, &found) != 0 ? found.dli_fname : "";
}

void* find_real(const Library& library, const char* name) {
  const auto find_in = [&](void* handle) {
    return *library.version == '\0' ? dlsym(handle, name) : dlvsym(handle, name, library.version);
  };
  // Another wrapper has no version, and would have been called by all.
  void* next = dlsym(RTLD_NEXT, name);
  if (next != nullptr && !file_of(next).filename().string().starts_with(library.file)) return next;
  if (void* found = find_in(RTLD_NEXT)) return found;
  // Python loads its libraries locally, where that does not look.
  for (const fs::path& path : loaded_libraries(library.file)) {
    void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (void* found = handle == nullptr ? nullptr : find_in(handle)) return found;
  }
  return next;
}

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

std::vector<std::string> serving_libraries() {
  const std::scoped_lock lock(serving().mutex);
  return {serving().files.begin(), serving().files.end()};
}

void* require_real(const Library& library, const char* name) {
  void* real = find_real(library, name);
  if (real == nullptr) {
    fmt::print(stderr, "warpwatch: the program calls {}, but has loaded no {}\n", name,
               *library.version == '\0' ? library.file : library.version);
    std::abort();
  }
  const fs::path file = file_of(real);
  const std::scoped_lock lock(serving().mutex);
  serving().files.insert(file);
  return real;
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
  // Two would not share the driver. Before 12, its records have another layout.
  for (const fs::path& own : loaded_libraries("libcupti.so.")) {
    if (own.filename() >= "libcupti.so.12") return own;
  }
  // The loader's, then those of the program's wheel or toolkit, then that of the tracer's toolkit.
  std::vector<fs::path> folders{""};
  for (const fs::path& runtime : loaded_libraries("libcudart.so")) {
    for (const char* place :
         {".", "../../cuda_cupti/lib", "../extras/CUPTI/lib64", "../../../extras/CUPTI/lib64"})
      folders.push_back(runtime.parent_path() / place);
  }
  folders.emplace_back(WARPWATCH_CUPTI_FOLDER);
  // Under WSL the file's name has no version.
  const double driver = parse_number(split(driver_version(), '.').at(0)).value_or(1);
  for (const int major : {CUDA_VERSION / 1000, 13, 12}) {
    if (major >= 13 && driver > 1 && driver < 580) continue;
    for (const fs::path& folder : folders) {
      const fs::path file = folder / fmt::format("libcupti.so.{}", major);
      if (find_symbol(file.c_str(), "cuptiSubscribe") != nullptr) return file;
    }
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
