#include "kernels/bfgs/bfgs.h"

#include "kernels/common/memory.cuh"

namespace warpwatch {
namespace {

// A lane keeps a row of the matrix, so that the warp reads columns without bank conflicts.
struct WarpTeam {
  __device__ static int first() { return static_cast<int>(threadIdx.x); }
  __device__ static int stride() { return kWarpSize; }

  // A butterfly gives every lane the same bits, so that they all take the same branches.
  __device__ static double sum(double value) {
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
      value += __shfl_xor_sync(~0U, value, distance);
    }
    return value;
  }

  __device__ static void multiply(const double* matrix, const double* vector, double scale,
                                  double* result, int dim) {
    for (int i = first(); i < dim; i += stride()) {
      double total = 0;
      for (int j = 0; j < dim; ++j) total += matrix[j * dim + i] * vector[j];
      result[i] = scale * total;
    }
  }

  __device__ static void update(double* __restrict__ matrix, const double* u, const double* v,
                                int dim) {
    __syncwarp();
    for (int i = first(); i < dim; i += stride()) {
      for (int j = 0; j < dim; ++j) matrix[j * dim + i] += u[i] * v[j] + v[i] * u[j];
    }
  }
};

__global__ void bfgs_op(BfgsOp op, BfgsView view, BfgsScalars* stored) {
  BfgsScalars scalars = op == BfgsOp::kStart ? BfgsScalars{} : *stored;
  BfgsOps<WarpTeam>(view, scalars).apply(op);
  __syncwarp();
  if (threadIdx.x == 0) *stored = scalars;
}

// The vectors and the matrix live in shared memory, and the scalars in every lane's registers.
__global__ void fused_bfgs(double* points, int* iterations, int dim) {
  const BfgsView view = BfgsView::in(dynamic_shared<double>(), dim);
  double* point = points + int64_t{blockIdx.x} * dim;
  for (int i = WarpTeam::first(); i < dim; i += kWarpSize) view.x[i] = point[i];
  BfgsScalars scalars{};
  bfgs_solve(
      [&](BfgsOp op) {
        __syncwarp();
        BfgsOps<WarpTeam>(view, scalars).apply(op);
      },
      [&] { return scalars; });
  for (int i = WarpTeam::first(); i < dim; i += kWarpSize) point[i] = view.trial[i];
  if (threadIdx.x == 0) iterations[blockIdx.x] = scalars.iterations;
}

}  // namespace

cudaError_t launch_bfgs_op(BfgsOp op, const BfgsView& view, BfgsScalars* scalars,
                           cudaStream_t stream) {
  bfgs_op<<<1, kWarpSize, 0, stream>>>(op, view, scalars);
  return cudaGetLastError();
}

cudaError_t launch_fused_bfgs(double* points, int* iterations, int dim, int problems,
                              cudaStream_t stream) {
  const size_t bytes = BfgsView::doubles(dim) * sizeof(double);
  fused_bfgs<<<problems, kWarpSize, bytes, stream>>>(points, iterations, dim);
  return cudaGetLastError();
}

}  // namespace warpwatch
