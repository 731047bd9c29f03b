#pragma once

#include <new>
#include <stdexcept>

namespace warpwatch {

// A flag or file that the user has to mend. Both programs exit 2 on it.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The library's own text for a failed allocation is only the name of its type.
inline const char* in_words(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory on the host"
                                                                : error.what();
}

}  // namespace warpwatch
