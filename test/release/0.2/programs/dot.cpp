#include <warpwatch/kernels.h>
#include <warpwatch/timed.h>

namespace {

static_assert(warpwatch::tuned_gemm_supports({1, 64, 1024, 1}));
static_assert(warpwatch::tuned_conv_supports({1, 3, 32, 32, 10, 5, 2, 2}));

void dot(benchmark::State& state) {
  int multiprocessors = 0;
  void* workspace = nullptr;
  if (cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess ||
      cudaMalloc(&workspace, warpwatch::kTunedGemmWorkspaceBytes) != cudaSuccess)
    return state.SkipWithError("no GPU");
  auto* floats = static_cast<float*>(workspace);
  auto* doubles = static_cast<double*>(workspace);
  const warpwatch::GemmShape shape{1, 1, static_cast<int>(state.range(0)), 1};
  const warpwatch::GemmView<float> narrow{shape, floats, floats, floats + shape.a_size()};
  const warpwatch::GemmView<double> wide{shape, doubles, doubles, doubles + shape.b_size()};
  const warpwatch::ConvView conv{{1, 1, 8, 8, 1, 3}, floats, floats, floats + 64};
  const auto clear = [&] { cudaMemsetAsync(workspace, 0, 1 << 20); };
  for (auto _ : warpwatch::timed(state, nullptr, clear)) {
    warpwatch::launch_tuned_gemm(narrow, multiprocessors, nullptr);
    warpwatch::launch_tuned_gemm(wide, multiprocessors, nullptr, nullptr);
    warpwatch::launch_tuned_conv(conv, multiprocessors, nullptr);
  }
  cudaFree(workspace);
}
BENCHMARK(dot)->Arg(1024)->UseManualTime();

}  // namespace
