#include "support/symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>

#include <cstdlib>
#include <memory>

namespace warpwatch {

void* find_symbol(const char* library, const char* name) {
  // Never closed: the driver's threads run in it until the process ends.
  void* handle = dlopen(library, RTLD_LAZY);
  return handle == nullptr ? nullptr : dlsym(handle, name);
}

std::string major_version_of(const std::filesystem::path& library) {
  const std::string name = library.filename();
  const size_t mark = name.find(".so.");
  if (mark == std::string::npos) return "";
  return name.substr(mark + 4, name.find('.', mark + 4) - (mark + 4));
}

std::string demangle(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  return name ? name.get() : symbol;
}

}  // namespace warpwatch
