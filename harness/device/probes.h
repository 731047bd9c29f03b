// Fixed work that no CUDA library or driver has a part in, so that its time measures the machine.
// Changing one makes new recordings incomparable with old ones: give it a new key then.
#pragma once

#include <map>
#include <string>

#include "warpwatch/gpu.h"

namespace warpwatch {

// By their keys in the context. `gpu` may be null.
std::map<std::string, double> probe_nanoseconds(Gpu* gpu);

}  // namespace warpwatch
