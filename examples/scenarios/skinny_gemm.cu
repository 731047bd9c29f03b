// "My simple kernel beats cuBLAS." The output is two columns wide, and cuBLAS's tiles are made for
// 64. The remedy is a kernel that reads each matrix once.
#include <cublas_v2.h>

#include "scenario.h"

constexpr int kRows = 150;
constexpr int kColumns = 2;
constexpr int kDepth = 256;
constexpr int kBatch = 10'000;

// A block for each product, and a thread for each row. All is column-major.
__global__ void multiply_skinny(const float* a, const float* b, float* c) {
  const size_t product = blockIdx.x;
  a += product * kRows * kDepth + threadIdx.x;
  b += product * kDepth * kColumns;
  float sums[kColumns] = {};
  for (int k = 0; k < kDepth; ++k) {
    for (int column = 0; column < kColumns; ++column)
      sums[column] += a[k * kRows] * b[column * kDepth + k];
  }
  for (int column = 0; column < kColumns; ++column)
    c[(product * kColumns + column) * kRows + threadIdx.x] = sums[column];
}

int main(int argc, char** argv) {
  const bool uses_library = makes_mistake(argc, argv);
  cublasHandle_t cublas = nullptr;
  check(cublasCreate(&cublas));
  const float* a = zeros_on_gpu(size_t{kBatch} * kRows * kDepth);
  const float* b = zeros_on_gpu(size_t{kBatch} * kDepth * kColumns);
  float* c = zeros_on_gpu(size_t{kBatch} * kRows * kColumns);
  const float one = 1;
  const float zero = 0;
  time_steps(2, 20, [&] {
    if (uses_library) {
      check(cublasSgemmStridedBatched(cublas, CUBLAS_OP_N, CUBLAS_OP_N, kRows, kColumns, kDepth,
                                      &one, a, kRows, kRows * kDepth, b, kDepth, kDepth * kColumns,
                                      &zero, c, kRows, kRows * kColumns, kBatch));
    } else {
      multiply_skinny<<<kBatch, kRows>>>(a, b, c);
    }
  });
}
