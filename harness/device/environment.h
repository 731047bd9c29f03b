#pragma once

#include <vector>

#include "harness/run/session.h"
#include "schema/checks.h"
#include "warpwatch/suite.h"

namespace warpwatch {

// `gpu` is null if there is none, or no selected benchmark needs it.
Environment describe_environment(const Suite& suite, const Session& session, Gpu* gpu);

// Native code for a minor version also runs on the later ones of its generation.
bool has_native_code(const std::vector<int>& architectures, int capability);

}  // namespace warpwatch
