#pragma once

#include <string>

#include "command/model/results.h"
#include "support/pattern.h"

namespace warpwatch {

// The benchmarks of `run` that `pattern` matches, with `label` in place of the match, so that they
// can be compared with those of another name. Throws InputError if there is none.
Run select_variant(const Run& run, const Pattern& pattern, const std::string& label);

}  // namespace warpwatch
