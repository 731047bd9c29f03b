// The libraries that the traced program has loaded.
#pragma once

#include <map>
#include <string>

namespace warpwatch::trace {

// The function that this library's of the same name stands in front of.
// Ends the program if there is none, as the loader would have.
void* require_real(const char* library_prefix, const char* name);

// Their versions and any warning, as entries of a context.
std::map<std::string, std::string> describe_libraries();

}  // namespace warpwatch::trace

// Looked up once, when the program first calls it and so has loaded it.
#define WARPWATCH_REAL(library_prefix, function)                      \
  [] {                                                                \
    static const auto real = reinterpret_cast<decltype(&(function))>( \
        ::warpwatch::trace::require_real(library_prefix, #function)); \
    return real;                                                      \
  }()
