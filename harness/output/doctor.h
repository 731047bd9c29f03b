#pragma once

#include "harness/run/session.h"
#include "warpwatch/suite.h"

namespace warpwatch {

// Prints the health check and returns the exit status: 1 if the GPU is missing or computes wrongly.
int run_doctor(const Suite& suite, Session& session);

}  // namespace warpwatch
