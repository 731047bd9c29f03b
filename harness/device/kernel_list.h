#pragma once

#include <functional>
#include <vector>

#include "schema/kernel_launch.h"
#include "warpwatch/gpu.h"

namespace warpwatch {

// The kernels that `enqueue` launches, read from a stream capture, which needs no privileges.
// Empty if the call cannot be captured. Throws CallFailed if the capture shows work on another
// stream.
std::vector<KernelLaunch> list_kernels(const Gpu& gpu, const std::function<void()>& enqueue);

}  // namespace warpwatch
