// Instructions of each class that a mix counts. It is compiled, and never run.
#include <cuda_pipeline.h>
#include <mma.h>

#include <cassert>
#include <cstdint>
#include <cstdio>

namespace wmma = nvcuda::wmma;

template <class Operand, class Sum, int M, int N, int K>
__device__ void multiply(void* values) {
  wmma::fragment<wmma::matrix_a, M, N, K, Operand, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, M, N, K, Operand, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sum;
  wmma::fill_fragment(sum, 0);
  wmma::load_matrix_sync(a, static_cast<Operand*>(values), 128);
  wmma::load_matrix_sync(b, static_cast<Operand*>(values) + 64, 128);
  wmma::mma_sync(sum, a, b, sum);
  wmma::store_matrix_sync(static_cast<Sum*>(values), sum, 16, wmma::mem_row_major);
}

extern "C" __global__ void products(unsigned* values, [[maybe_unused]] uint64_t tile) {
  multiply<half, float, 16, 16, 16>(values);
  multiply<signed char, int, 16, 16, 16>(values + 512);
#if __CUDA_ARCH__ >= 800
  multiply<double, double, 8, 8, 4>(values + 1024);
#endif
  float sums[4]{};
#if __CUDA_ARCH__ >= 890
  asm("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(values[7]));
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %4, 1, 1, 1, 0, 0;"
      "wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3 {%0,%1,%2,%3}, %4, %4, 1, 1, 1;"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "l"(tile));
#endif
#ifdef __CUDA_ARCH_FEAT_SM100_ALL
  asm volatile("tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %1, %0, 1;" ::"r"(values[9]),
               "l"(tile));
#endif
  values[0] = __float_as_uint(sums[0] + sums[3]);
}

extern "C" __global__ void arithmetic(float* x, double* y, int64_t* whole, unsigned divisor) {
  const unsigned i = threadIdx.x;
  x[i] = sinf(x[i]) + sqrtf(x[i + 1]) / x[i + 2];
  y[i] = y[i] > 1.5 ? y[i + 1] * y[i + 2] + 3.3 : y[i + 3] + 1;
  whole[i] = whole[i] / whole[i + 1] + i % divisor;
}

extern "C" __global__ void __launch_bounds__(96) together(float* x, int* whole) {
  __shared__ __align__(16) int staged[1024];
  const unsigned i = threadIdx.x;
  __pipeline_memcpy_async(staged + i, whole + i, 4);
  __pipeline_memcpy_async(staged + 2 * i, whole + 2 * i, 8);
  __pipeline_memcpy_async(staged + 4 * i, whole + 4 * i, 16);
  atomicAdd(staged + whole[i], 2);
  atomicAdd(x + i, 1.0F);
  atomicMax(whole + i, 3);
  whole[i] = atomicCAS(whole + i, 1, 2) + atomicAdd(i > 9 ? staged + i : whole + i, 5);
  __threadfence();
  __nanosleep(whole[1]);
  __syncthreads();
  x[i] = __shfl_xor_sync(~0U, atomicAdd(x + i, x[7]), 1) + static_cast<float>(staged[i]);
  printf("%u", i);
  assert(whole[2] != 0);
}

template <int Bytes>
__device__ void move(char* values) {
  struct alignas(Bytes) Piece {
    char bytes[Bytes];
  };
  reinterpret_cast<Piece*>(values)[threadIdx.x] =
      reinterpret_cast<Piece*>(values)[threadIdx.x + 999];
}

extern "C" __global__ void widths(char* values) {
  move<1>(values);
  move<2>(values);
  move<4>(values);
  move<8>(values);
  move<16>(values);
  move<32>(values);
}
