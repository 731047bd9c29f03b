#include "kernels/common/dispatch.h"
#include "kernels/gemm/gemm.h"
#include "kernels/gemm/small.cuh"
#include "kernels/gemm/staged.cuh"
#include "kernels/gemm/streaming.cuh"

namespace warpwatch {
namespace {

template <class T>
void run_streaming(const GemmView<T>& gemm, int multiprocessors, cudaStream_t stream) {
  constexpr int kWidest = kWidestAccess / sizeof(T);
  int width = kWidest;
  while (width > 1 && (gemm.m % width != 0 || !is_aligned(gemm.a, width * sizeof(T)))) width /= 2;
  const dim3 block = streaming_block(gemm.m / width, gemm, multiprocessors);
  with_at_least<1, 2, 4, kStreamingColumns>(gemm.n, [&](auto columns) {
    with_at_least<1, 2, kWidest>(width, [&](auto pack) {
      launch_streaming<T, decltype(columns)::value, decltype(pack)::value>(gemm, block, stream);
    });
  });
}

template <class T>
void run_staged(const GemmView<T>& gemm, cudaStream_t stream) {
  constexpr int kMostRows = 5;
  constexpr int kMostColumns = 64 / sizeof(T);  // What the registers hold.
  const int tiles = ceil_div(gemm.m, kMostRows * kWarpSize);
  with_at_least<1, 2, 3, 4, kMostRows>(ceil_div(gemm.m, tiles * kWarpSize), [&](auto rows) {
    with_at_least<8, std::min(12, kMostColumns), kMostColumns>(
        ceil_div(gemm.n, kStagedWarps), [&](auto columns) {
          launch_staged<T, decltype(rows)::value, decltype(columns)::value>(gemm, stream);
        });
  });
}

}  // namespace

template <class T>
cudaError_t launch_tuned_gemm(const GemmView<T>& gemm, int multiprocessors, cudaStream_t stream) {
  if (!tuned_gemm_supports(gemm)) return cudaErrorNotSupported;
  const size_t padded_columns = gemm.n <= 2 ? gemm.n : round_up(gemm.n, 4);
  if (std::max({gemm.m, gemm.n, gemm.k}) <= kSmallLimit) {
    launch_small(gemm, stream);
  } else if (gemm.n <= kStreamingColumns &&
             sizeof(T) * padded_columns * gemm.k <= kStreamingSharedBytes) {
    run_streaming(gemm, multiprocessors, stream);
  } else {
    run_staged(gemm, stream);
  }
  return cudaGetLastError();
}

template cudaError_t launch_tuned_gemm(const GemmView<float>&, int, cudaStream_t);
template cudaError_t launch_tuned_gemm(const GemmView<double>&, int, cudaStream_t);

}  // namespace warpwatch
