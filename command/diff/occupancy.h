#pragma once

#include "schema/kernel_launch.h"

namespace warpwatch {

// The share of a multiprocessor's warps that registers and static shared memory leave room for. A
// block has 256 threads unless the kernel says otherwise. Zero for an unknown architecture.
double occupancy_on(int architecture, const KernelLaunch& kernel);

}  // namespace warpwatch
