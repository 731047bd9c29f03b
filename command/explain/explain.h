#pragma once

#include "command/compare/judge.h"

namespace warpwatch {

// The verdict, with what explains it. Throws InputError if there is nothing to compare.
Comparison compare(const Run& base, const Run& changed, const JudgeOptions& options);

}  // namespace warpwatch
