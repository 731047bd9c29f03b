#pragma once

#include <cuda_runtime_api.h>

#include "kernels/bfgs/algorithm.h"

namespace warpwatch {

// What fits a block's shared memory on every card.
constexpr int kFusedBfgsMostDimensions = 72;

// One operation of one solve, on one warp.
cudaError_t launch_bfgs_op(BfgsOp op, const BfgsView& view, BfgsScalars* scalars,
                           cudaStream_t stream);

// Whole solves, a warp to each. `points` holds the starts before and the solutions after.
cudaError_t launch_fused_bfgs(double* points, int* iterations, int dim, int problems,
                              cudaStream_t stream);

}  // namespace warpwatch
