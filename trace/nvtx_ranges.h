#pragma once

#include <string>

namespace warpwatch::trace {

// Of those that this thread has pushed. Empty if there is none.
std::string innermost_range();

}  // namespace warpwatch::trace
