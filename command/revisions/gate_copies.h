#pragma once

#include "command/revisions/builds.h"
#include "command/running/gate.h"

namespace warpwatch {

// Runs the options' programs in two copies, and warns if they turn out to run the same files.
// Throws InputError and Interrupted.
Comparison gate_copies(const Repository& repository, const BuiltCopy& base, const BuiltCopy& head,
                       GateOptions options);

}  // namespace warpwatch
