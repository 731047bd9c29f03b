#include "kernels/gemm/gemm.h"

namespace warpwatch {
namespace {

constexpr int kRows = 32;
constexpr int kColumns = 2;
constexpr int kProblems = 16;

// One thread per output element. The grid is flat, because y and z stop at 65,535.
template <class T>
__global__ void __launch_bounds__(kRows* kColumns* kProblems)
    naive_gemm(GemmView<T> gemm, unsigned row_tiles, unsigned column_tiles) {
  const unsigned rest = blockIdx.x / row_tiles;
  naive_gemm_element(gemm, int64_t{blockIdx.x % row_tiles} * kRows + threadIdx.x,
                     int64_t{rest % column_tiles} * kColumns + threadIdx.y,
                     int64_t{rest / column_tiles} * kProblems + threadIdx.z);
}

}  // namespace

template <class T>
cudaError_t launch_naive_gemm(const GemmView<T>& gemm, cudaStream_t stream) {
  const unsigned row_tiles = ceil_div(gemm.m, kRows);
  const unsigned column_tiles = ceil_div(gemm.n, kColumns);
  const unsigned blocks = row_tiles * column_tiles * ceil_div(gemm.batch, kProblems);
  naive_gemm<<<blocks, dim3(kRows, kColumns, kProblems), 0, stream>>>(gemm, row_tiles,
                                                                      column_tiles);
  return cudaGetLastError();
}

template cudaError_t launch_naive_gemm(const GemmView<float>&, cudaStream_t);
template cudaError_t launch_naive_gemm(const GemmView<double>&, cudaStream_t);

}  // namespace warpwatch
