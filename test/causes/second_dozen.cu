// Commits that were written after the rules for causes, to see how often those are right.
#include <cstdint>

#include "test/causes/commits.cuh"

__global__ void __launch_bounds__(kThreads, kAfter ? 8 : 1)
    tighter_bounds(const float* in, float* out, int steps) {
  float state[48];
#pragma unroll
  for (unsigned i = 0; i < 48; ++i) state[i] = in[thread_index() + i * 64];
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < 48; ++i) state[i] = state[i] * state[(i + 7) % 48] + 0.1F;
  }
  float sum = 0;
#pragma unroll
  for (const float each : state) sum += each;
  out[thread_index()] = sum;
}
COMMIT(tighter_bounds, <<<kBlocks / 4, kThreads>>>(in, out, 16));

__global__ void array_by_variable(const float* in, float* out, unsigned turn) {
  float window[16];
#pragma unroll
  for (unsigned i = 0; i < 16; ++i) window[i] = in[thread_index()] * static_cast<float>(i + turn);
  float sum = 0;
#pragma unroll
  for (unsigned i = 0; i < 64; ++i) sum = sum * 0.5F + window[(i * 5 + (kAfter ? turn : 3)) % 16];
  out[thread_index()] = sum;
}
COMMIT(array_by_variable, <<<kBlocks, kThreads>>>(in, out, 3));

struct alignas(kAfter ? 1 : 8) Pixels {
  uint8_t values[8];
};

__global__ void packed_struct(const Pixels* in, Pixels* out) {
  Pixels pixels = in[thread_index()];
  for (uint8_t& each : pixels.values) each = ~each;
  out[thread_index()] = pixels;
}
COMMIT(packed_struct, <<<2 * kBlocks, kThreads>>>(reinterpret_cast<const Pixels*>(in),
                                                  reinterpret_cast<Pixels*>(out)));

__global__ void array_of_structs(const float* in, float* out, unsigned to_next, unsigned to_field) {
  float sum = 0;
  for (unsigned field = 0; field < 16; ++field)
    sum += in[thread_index() * to_next + field * to_field];
  out[thread_index()] = sum;
}
COMMIT(array_of_structs,
       <<<kBlocks / 4, kThreads>>>(in, out, kAfter ? 16 : 1, kAfter ? 1 : kBlocks / 4 * kThreads));

__global__ void fewer_shared_bins(const float* in, float* out, unsigned bins) {
  __shared__ float counts[kThreads];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned i = 0; i < 8; ++i)
    atomicAdd(&counts[(threadIdx.x + i) & (bins - 1)], in[thread_index()]);
  __syncthreads();
  out[thread_index()] = counts[threadIdx.x];
}
COMMIT(fewer_shared_bins, <<<kBlocks / 2, kThreads>>>(in, out, kAfter ? 16 : 256));

__global__ void one_counter_for_all(const float* in, float* out, unsigned counters) {
  const float value = in[thread_index()];
  if (threadIdx.x % 32 == 0) atomicAdd(out + (thread_index() / 32 & (counters - 1)) * 32, value);
}
COMMIT(one_counter_for_all, <<<kBlocks, kThreads>>>(in, out, kAfter ? 1 : 4096));

__global__ void accurate_cosine(const float* in, float* out) {
  float x = in[thread_index()];
  for (int i = 0; i < 16; ++i) x = kAfter ? cosf(x) : __cosf(x);
  out[thread_index()] = x;
}
COMMIT(accurate_cosine, <<<kBlocks, kThreads>>>(in, out));

__global__ void remainder_for_mask(const float* in, float* out, uint64_t size) {
  uint64_t place = thread_index();
  for (int i = 0; i < 8; ++i) {
    place = place * 6364136223846793005U + 1;
    place = kAfter ? place % size : place & (size - 1);
  }
  out[thread_index()] = in[thread_index()] + static_cast<float>(place);
}
COMMIT(remainder_for_mask, <<<kBlocks, kThreads>>>(in, out, 1 << 20));

__global__ void fence_after_each_store(const float* in, float* out) {
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned place = thread_index() + i * kBlocks * kThreads;
    out[place] = in[place] + 1;
    if (kAfter) __threadfence();
  }
}
COMMIT(fence_after_each_store, <<<kBlocks, kThreads>>>(in, out));

__global__ void power_of_doubles(const float* in, float* out) {
  const float x = in[thread_index()];
  out[thread_index()] = kAfter ? static_cast<float>(pow(double{x}, 2.2)) : powf(x, 2.2F);
}
COMMIT(power_of_doubles, <<<kBlocks, kThreads>>>(in, out));

__global__ void too_few_blocks(const float* in, float* out, unsigned count) {
  for (unsigned i = thread_index(); i < count; i += gridDim.x * blockDim.x) out[i] = in[i] * 3;
}
COMMIT(too_few_blocks, <<<kAfter ? 128 : 2048, kThreads>>>(in, out, 1 << 23));

__global__ void unsorted_lengths(const float* in, float* out, unsigned group) {
  float x = in[thread_index()];
  const unsigned length = thread_index() / group % 16 * 32;
  for (unsigned i = 0; i < length; ++i) x = x * x + 0.1F;
  out[thread_index()] = x;
}
COMMIT(unsorted_lengths, <<<kBlocks, kThreads>>>(in, out, kAfter ? 1 : kThreads));

BENCHMARK_MAIN();
