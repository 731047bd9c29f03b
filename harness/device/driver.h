#pragma once

#include <string>

#include "support/symbols.h"

namespace warpwatch {

// As "13.0". The driver's is the newest CUDA that it runs, or "none".
std::string driver_cuda_version();
std::string runtime_cuda_version();

}  // namespace warpwatch
