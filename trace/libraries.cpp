#include "trace/libraries.h"

#include <dlfcn.h>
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

namespace warpwatch::trace {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> loaded(std::string_view prefix) {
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

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path, ignored);
}

std::string version_of(const char* prefix, const char* get_property) {
  std::set<std::string> versions;
  for (const fs::path& library : loaded(prefix)) {
    const auto part = [&](libraryPropertyType which) {
      int value = 0;
      call_if_present(library.c_str(), get_property, which, &value);
      return value;
    };
    versions.insert(
        fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL)));
  }
  return versions.empty() ? kNotInUse : fmt::to_string(fmt::join(versions, ", "));
}

// Before CUDA 12, asking would start the runtime.
std::string runtime_version() {
  for (const fs::path& library : loaded("libcudart.so.")) {
    int version = 0;
    if (library.filename() >= "libcudart.so.12" &&
        call_if_present(library.c_str(), "cudaRuntimeGetVersion", &version))
      return format_cuda_version(version);
  }
  return kNotInUse;
}

}  // namespace

void* require_real(const char* library_prefix, const char* name) {
  if (void* next = dlsym(RTLD_NEXT, name)) return next;
  // Python loads its libraries locally, where that does not look.
  for (const fs::path& library : loaded(library_prefix)) {
    if (void* found = find_symbol(library.c_str(), name)) return found;
  }
  fmt::print(stderr, "warpwatch: the program calls {}, but has loaded no {}\n", name,
             library_prefix);
  std::abort();
}

std::map<std::string, std::string> describe_libraries() {
  std::map<std::string, std::string> context{
      {keys::kCudaRuntimeVersion, runtime_version()},
      {"cublas_version", version_of("libcublasLt.so", "cublasLtGetProperty")},
      {"cufft_version", version_of("libcufft.so", "cufftGetProperty")},
      {"cudnn_version", version_of("libcudnn_graph.so", "cudnnGetProperty")}};
  for (const fs::path& driver : loaded("libcuda.so")) {
    constexpr std::string_view kStart = "libcuda.so.";
    const std::string file = resolved(driver).filename();
    if (file.starts_with(kStart)) context[keys::kDriverVersion] = file.substr(kStart.size());
  }
  // Of two files of one name, the one that was loaded first serves.
  std::set<std::string> seen;
  std::map<std::string, std::string> example_in;
  for (const fs::path& part : loaded("libcudnn")) {
    const std::string file = part.filename();
    if (seen.insert(file.substr(0, file.find('.'))).second)
      example_in.emplace(resolved(part).parent_path(), part);
  }
  if (example_in.size() > 1) {
    context[keys::kWarnings] = fmt::format(
        "the program loaded a mixture of two cuDNNs, as in {}; preload every libcudnn*.so.9 of one",
        fmt::join(std::views::values(example_in), " and "));
  }
  return context;
}

}  // namespace warpwatch::trace
