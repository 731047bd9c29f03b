// "Every kernel I add makes my optimiser slower." Each vector operation is a launch, and the host
// reads a scalar between them. The remedy is one kernel for the whole solve.
#include "scenario.h"

constexpr int kVariables = 32;
constexpr int kIterations = 50;

// Of a quadratic bowl.
__device__ float gradient_at(float x) { return 2 * (x - static_cast<float>(threadIdx.x)); }
__device__ __host__ float step_size_for(float squared_norm) {
  return squared_norm > 1 ? 0.1F : 0.4F;
}

// Every thread of the block gets it.
__device__ float sum_of_squares(float value) {
  __shared__ float squares[kVariables];
  squares[threadIdx.x] = value * value;
  __syncthreads();
  float sum = 0;
  for (const float each : squares) sum += each;
  __syncthreads();
  return sum;
}

__global__ void find_gradient(const float* x, float* gradient) {
  gradient[threadIdx.x] = gradient_at(x[threadIdx.x]);
}

__global__ void find_norm(const float* gradient, float* norm) {
  const float sum = sum_of_squares(gradient[threadIdx.x]);
  if (threadIdx.x == 0) *norm = sum;
}

__global__ void descend(float* x, const float* gradient, float size) {
  x[threadIdx.x] -= size * gradient[threadIdx.x];
}

__global__ void solve(float* x) {
  for (int i = 0; i < kIterations; ++i) {
    const float gradient = gradient_at(x[threadIdx.x]);
    x[threadIdx.x] -= step_size_for(sum_of_squares(gradient)) * gradient;
  }
}

void solve_by_operations(float* x, float* gradient, float* norm) {
  for (int i = 0; i < kIterations; ++i) {
    find_gradient<<<1, kVariables>>>(x, gradient);
    find_norm<<<1, kVariables>>>(gradient, norm);
    float on_host = 0;
    check(cudaMemcpy(&on_host, norm, sizeof on_host, cudaMemcpyDeviceToHost));
    descend<<<1, kVariables>>>(x, gradient, step_size_for(on_host));
  }
}

int main(int argc, char** argv) {
  const bool is_split = makes_mistake(argc, argv);
  float* x = zeros_on_gpu(kVariables);
  float* gradient = zeros_on_gpu(kVariables);
  float* norm = zeros_on_gpu(1);
  time_steps(2, 20, [&] {
    check(cudaMemsetAsync(x, 0, kVariables * sizeof(float)));
    if (is_split) return solve_by_operations(x, gradient, norm);
    solve<<<1, kVariables>>>(x);
  });
}
