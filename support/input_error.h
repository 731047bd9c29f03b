#pragma once

#include <stdexcept>

namespace warpwatch {

// A flag or file that the user has to mend. Both programs exit 2 on it.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warpwatch
