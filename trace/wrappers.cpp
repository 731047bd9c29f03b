#include "trace/wrappers.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <mutex>
#include <set>

#include "trace/libraries.h"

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

}  // namespace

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

}  // namespace warpwatch::trace
