// Libraries that are loaded at run time, so that a program starts without them.
#pragma once

#include <filesystem>
#include <string>

namespace warpwatch {

// Null if the library or the symbol is missing.
void* find_symbol(const char* library, const char* name);

// Calls a function that returns zero for success. False if it fails or does not exist.
template <class... Arguments>
bool call_if_present(const char* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(find_symbol(library, name));
  return function != nullptr && function(arguments...) == 0;
}

template <class... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  return call_if_present("libcuda.so.1", name, arguments...);
}

// "13" for libcublas.so.13.1.0; empty if the name has no version.
std::string major_version_of(const std::filesystem::path& library);

std::string demangle(const std::string& symbol);

}  // namespace warpwatch
