#include <tuple>

#include "kernels/common/dispatch.h"
#include "kernels/gemm/direct.cuh"
#include "kernels/gemm/small.cuh"
#include "kernels/gemm/streaming.cuh"
#include "kernels/gemm/tiled.cuh"

namespace warpwatch {
namespace {

template <class T, class Layout>
cudaError_t run_in_parts(void (*kernel)(GemmView<T>, Layout, Meeting<T>), const GemmView<T>& gemm,
                         const GemmPlan& plan, const LaidOut<Layout>& laid_out, cudaStream_t stream,
                         void* workspace) {
  const auto& [layout, launch] = laid_out;
  if (launch.grid.y == 1) return launch.run(kernel, stream, gemm, layout, Meeting<T>{});
  const bool borrows = workspace == nullptr;
  cudaError_t error = cudaSuccess;
  if (borrows) {
    const auto bytes = static_cast<size_t>(workspace_bytes(plan, launch, sizeof(T)));
    error = cudaMallocAsync(&workspace, bytes, stream);
    if (error != cudaSuccess) return error;
    error = cudaMemsetAsync(workspace, 0, launch.grid.x * sizeof(unsigned), stream);
  }
  auto* arrivals = static_cast<unsigned*>(workspace);
  const Meeting<T> meeting{arrivals, reinterpret_cast<T*>(arrivals + kMostSplitTiles)};
  if (error == cudaSuccess) error = launch.run(kernel, stream, gemm, layout, meeting);
  const cudaError_t freed = borrows ? cudaFreeAsync(workspace, stream) : cudaSuccess;
  return error != cudaSuccess ? error : freed;
}

}  // namespace

template <class T>
cudaError_t launch_gemm_plan(const GemmView<T>& gemm, const GemmPlan& plan, cudaStream_t stream,
                             void* workspace) {
  const bool aligned = is_aligned(gemm.a, kWidestAccess) && is_aligned(gemm.b, kWidestAccess);
  cudaError_t error = cudaErrorNotSupported;
  with_index_in<kGemmForms>(plan.form, [&](auto index) {
    constexpr GemmForm kForm = kGemmForms[decltype(index)::value];
    if constexpr (kForm.kernel == GemmKernel::kTiled) {
      error = run_in_parts(tiled_gemm<T, kForm.rows, kForm.columns>, gemm, plan,
                           lay_out_tiled(gemm, plan, sizeof(T), aligned), stream, workspace);
    } else if constexpr (kForm.kernel == GemmKernel::kDirect) {
      error = run_in_parts(direct_gemm<T, kForm.rows, kForm.columns>, gemm, plan,
                           lay_out_direct(gemm, plan, sizeof(T)), stream, workspace);
    } else if constexpr (kForm.kernel == GemmKernel::kStreaming) {
      GemmPlan possible = plan;
      constexpr size_t kPackBytes = kForm.rows * sizeof(T);
      if (!is_aligned(gemm.a, kPackBytes) || !is_aligned(gemm.c, kPackBytes))
        possible.form.rows = 1;
      const auto [layout, launch] = lay_out_streaming(gemm, possible, sizeof(T));
      error = launch.run(possible.form.rows == 1 ? streaming_gemm<T, kForm.columns, 1>
                                                 : streaming_gemm<T, kForm.columns, 2>,
                         stream, gemm, layout);
    } else if constexpr (std::is_same_v<T, float>) {
      const bool wide = aligned && is_aligned(gemm.c, kWidestAccess) && is_wide(gemm);
      const auto [problems, launch] = lay_out_small(gemm, sizeof(T));
      error = launch.run(wide ? small_gemm<true> : small_gemm<false>, stream, gemm, problems);
    }
  });
  return error;
}

template <class T>
cudaError_t launch_tuned_gemm(const GemmView<T>& gemm, int multiprocessors, cudaStream_t stream,
                              void* workspace) {
  if (!tuned_gemm_supports(gemm)) return cudaErrorNotSupported;
  CardLimits card{};
  if (const cudaError_t error = find_limits(multiprocessors, card); error != cudaSuccess)
    return error;
  const auto plan = remembered(std::tuple(gemm.m, gemm.n, gemm.k, gemm.batch, card), [&] {
    return choose_gemm_plan(gemm, sizeof(T), card, costs_for(card.architecture));
  });
  return plan ? launch_gemm_plan(gemm, *plan, stream, workspace) : cudaErrorNotSupported;
}

template cudaError_t launch_gemm_plan(const GemmView<float>&, const GemmPlan&, cudaStream_t, void*);
template cudaError_t launch_gemm_plan(const GemmView<double>&, const GemmPlan&, cudaStream_t,
                                      void*);
template cudaError_t launch_tuned_gemm(const GemmView<float>&, int, cudaStream_t, void*);
template cudaError_t launch_tuned_gemm(const GemmView<double>&, int, cudaStream_t, void*);

}  // namespace warpwatch
