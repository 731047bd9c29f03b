// Reading the stacks of the traced program.
#pragma once

#include <span>
#include <string>

namespace warpwatch::trace {

// The innermost of these return addresses that is in a named function of the program's own, or of
// its framework. Empty if there is none. For one thread at a time.
std::string calling_function(std::span<void* const> frames);

// As "model.py:12": this thread's innermost line outside the installed packages. Empty if it runs
// no Python, or a version after 3.12, which does not export the one way that is safe.
std::string python_line();

}  // namespace warpwatch::trace
