// A dot product is a product of a row and a column.
#include <warpwatch/kernels.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "dot: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

int main() {
  constexpr int kLength = 1 << 24;
  const std::vector<float> twos(kLength, 2);
  int multiprocessors = 0;
  float* values = nullptr;
  float* result = nullptr;
  void* workspace = nullptr;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  check(cudaMalloc(reinterpret_cast<void**>(&values), kLength * sizeof(float)));
  check(cudaMalloc(reinterpret_cast<void**>(&result), sizeof(float)));
  check(cudaMemcpy(values, twos.data(), kLength * sizeof(float), cudaMemcpyHostToDevice));
  check(cudaMalloc(&workspace, warpwatch::kTunedGemmWorkspaceBytes));
  check(cudaMemset(workspace, 0, warpwatch::kTunedGemmWorkspaceBytes));

  const warpwatch::GemmView<float> dot{{1, 1, kLength, 1}, values, values, result};
  check(warpwatch::launch_tuned_gemm(dot, multiprocessors, nullptr, workspace));

  float sum = 0;
  check(cudaMemcpy(&sum, result, sizeof sum, cudaMemcpyDeviceToHost));
  std::printf("%.0f\n", sum);
  return sum == 4.0F * kLength ? 0 : 1;
}
