// The commits that the rules for causes were written with.
#include <cuda_pipeline.h>
#include <mma.h>

#include "test/causes/commits.cuh"

__global__ void literal_loses_its_f(const float* in, float* out) {
  float x = in[thread_index()];
  for (int i = 0; i < 32; ++i)
    x = kAfter ? static_cast<float>(x * x * 0.3 + 0.1) : x * x * 0.3F + 0.1F;
  out[thread_index()] = x;
}
COMMIT(literal_loses_its_f, <<<kBlocks, kThreads>>>(in, out));

__global__ void indices_swapped(const float* in, float* out) {
  const unsigned place = kAfter ? threadIdx.x * gridDim.x + blockIdx.x : thread_index();
  out[place] = 2 * in[place];
}
COMMIT(indices_swapped, <<<4 * kBlocks, kThreads>>>(in, out));

__global__ void atomic_for_each_thread(const float* in, float* out) {
  float sum = in[thread_index()];
  if (!kAfter) {
    for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_down_sync(~0U, sum, apart);
  }
  if (kAfter || threadIdx.x % 32 == 0) atomicAdd(out + blockIdx.x % 64 * 64, sum);
}
COMMIT(atomic_for_each_thread, <<<kBlocks, kThreads>>>(in, out));

__global__ void stride_in_shared_memory(const float* in, float* out, unsigned stride) {
  __shared__ float table[2048];
  for (unsigned i = threadIdx.x; i < 2048; i += kThreads) table[i] = in[i];
  __syncthreads();
  float sum = 0;
  for (unsigned i = 0; i < 64; ++i) sum += table[(threadIdx.x * stride + i) % 2048];
  out[thread_index()] = sum;
}
COMMIT(stride_in_shared_memory, <<<kBlocks, kThreads>>>(in, out, kAfter ? 32 : 33));

__global__ void branch_within_a_warp(const float* in, float* out, unsigned bit, int steps) {
  float x = in[thread_index()];
  if ((threadIdx.x & bit) != 0) {
    for (int i = 0; i < steps; ++i) x = x * x + 0.1F;
  } else {
    for (int i = 0; i < steps; ++i) x = 0.2F - x * x;
  }
  out[thread_index()] = x;
}
COMMIT(branch_within_a_warp, <<<kBlocks, kThreads>>>(in, out, kAfter ? 1 : 32, 512));

__global__ void true_division(const float* in, float* out) {
  float x = in[thread_index()];
  for (int i = 0; i < 32; ++i) x = kAfter ? 1.5F / (x + 1) : __fdividef(1.5F, x + 1);
  out[thread_index()] = x;
}
COMMIT(true_division, <<<kBlocks, kThreads>>>(in, out));

__global__ void product_by_hand(const half* in, float* out, int tiles) {
  namespace wmma = nvcuda::wmma;
  out += thread_index() / 32 * 256;
  if constexpr (kAfter) {
    for (unsigned place = threadIdx.x % 32; place < 256; place += 32) {
      float sum = 0;
      for (int k = 0; k < 16 * tiles; ++k)
        sum += __half2float(in[k / 16 * 256 + place / 16 * 16 + k % 16]) *
               __half2float(in[k * 16 + place % 16]);
      out[place] = sum;
    }
  } else {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0);
    for (int tile = 0; tile < tiles; ++tile) {
      wmma::load_matrix_sync(a, in + tile * 256, 16);
      wmma::load_matrix_sync(b, in + tile * 256, 16);
      wmma::mma_sync(sum, a, b, sum);
    }
    wmma::store_matrix_sync(out, sum, 16, wmma::mem_row_major);
  }
}
COMMIT(product_by_hand, <<<1024, kThreads>>>(reinterpret_cast<const half*>(in), out, 8));

__global__ void blocking_prefetch(const float* in, float* out, int tiles) {
  constexpr int kStages = 4;
  __shared__ float stages[kStages][kThreads];
  float sum = 0;
#pragma unroll 1
  for (int tile = 0; tile < tiles; ++tile) {
    const float* from = in + tile * gridDim.x * kThreads + thread_index();
    if constexpr (kAfter) {
      stages[tile % kStages][threadIdx.x] = *from;
    } else {
      __pipeline_memcpy_async(&stages[tile % kStages][threadIdx.x], from, sizeof(float));
      __pipeline_commit();
      __pipeline_wait_prior(kStages - 1);
    }
    if (tile >= kStages - 1) sum += stages[(tile + 1) % kStages][threadIdx.x];
  }
  out[thread_index()] = sum;
}
COMMIT(blocking_prefetch, <<<128, kThreads>>>(in, out, 256));

__global__ void barrier_in_a_loop(const float* in, float* out) {
  float x = in[thread_index()];
  for (int i = 0; i < 128; ++i) {
    x = x * x + 0.1F;
    if (kAfter) __syncthreads();
  }
  out[thread_index()] = x;
}
COMMIT(barrier_in_a_loop, <<<kBlocks / 4, 4 * kThreads>>>(in, out));

__global__ void table_outgrows_the_cache(const float* in, float* out, unsigned size) {
  float sum = 0;
  for (unsigned i = 0; i < 16; ++i)
    sum += in[(thread_index() + i * kBlocks * kThreads) & (size - 1)];
  out[thread_index()] = sum;
}
COMMIT(table_outgrows_the_cache, <<<kBlocks, kThreads>>>(in, out, kAfter ? 1 << 25 : 1 << 20));

__global__ void more_iterations(const float* in, float* out, int steps) {
  float x = in[thread_index()];
  for (int i = 0; i < steps; ++i) x = x * x + 0.1F;
  out[thread_index()] = x;
}
COMMIT(more_iterations, <<<kBlocks, kThreads>>>(in, out, kAfter ? 768 : 512));

__global__ void larger_scratch(const float* in, float* out) {
  __shared__ float scratch[kAfter ? 11 * 1024 : 64];
  scratch[threadIdx.x] = in[thread_index()];
  __syncthreads();
  out[thread_index()] = scratch[threadIdx.x ^ 1];
}
COMMIT(larger_scratch, <<<8 * kBlocks, 64>>>(in, out));

BENCHMARK_MAIN();
