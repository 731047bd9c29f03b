#include "warpwatch/instruments.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <type_traits>

#include "harness/clocks/hold.h"
#include "warpwatch/errors.h"
#include "warpwatch/resources.h"

namespace warpwatch {
namespace {

constexpr int kThreads = 256;
constexpr int kLoadsInFlight = 8;

__device__ uint64_t global_nanoseconds() {
  uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__device__ uint64_t cycles() {
  uint64_t now = 0;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(now));
  return now;
}

__global__ void empty() {}

__global__ void warpwatch_mark() {}

__global__ void spin(uint64_t nanoseconds, uint64_t* elapsed) {
  const uint64_t start = global_nanoseconds();
  uint64_t passed = 0;
  while (passed < nanoseconds) passed = global_nanoseconds() - start;
  if (elapsed != nullptr) *elapsed = passed;
}

__global__ void hold(HoldFlags* flags, uint64_t timeout_nanoseconds) {
  const uint64_t start = global_nanoseconds();
  while (flags->released == 0) {
    if (global_nanoseconds() - start > timeout_nanoseconds) {
      flags->timed_out = 1;
      return;
    }
  }
}

__global__ void count_cycles(double* megahertz) {
  constexpr uint64_t kNanoseconds = 50'000;
  // From one step of the timer to another, however long its steps are.
  uint64_t start = global_nanoseconds();
  for (const uint64_t first = start; start == first;) start = global_nanoseconds();
  const uint64_t first_cycle = cycles();
  uint64_t passed = 0;
  while (passed < kNanoseconds) passed = global_nanoseconds() - start;
  *megahertz = 1e3 * static_cast<double>(cycles() - first_cycle) / static_cast<double>(passed);
}

// Gives the loads an effect when nobody wants their sum.
__device__ volatile uint32_t read_sink;

__global__ void read_words(const uint4* data, size_t count, uint32_t* checksum) {
  const size_t first = size_t{blockIdx.x} * kThreads * kLoadsInFlight + threadIdx.x;
  uint4 words[kLoadsInFlight];
#pragma unroll
  for (size_t i = 0; i < kLoadsInFlight; ++i) {
    words[i] = first + i * kThreads < count ? data[first + i * kThreads] : uint4{};
  }
  uint32_t sum = 0;
  for (const uint4& word : words) sum += word.x + word.y + word.z + word.w;
  if (checksum != nullptr) {
    atomicAdd(checksum, sum);
  } else if (sum == 0x9E3779B9) {
    read_sink = sum;
  }
}

__global__ void multiply_add(float factor) {
  constexpr int kSteps = 4096;
  float sums[kLoadsInFlight];
  for (int i = 0; i < kLoadsInFlight; ++i) sums[i] = static_cast<float>(threadIdx.x + i);
#pragma unroll 16
  for (int step = 0; step < kSteps; ++step) {
    for (float& sum : sums) sum = sum * factor + 1;
  }
  float total = 0;
  for (const float sum : sums) total += sum;
  if (total < 0) read_sink = 1;
}

// Every value has at most `Digits` significant bits, so that T holds it exactly.
template <int Digits, class T>
__global__ void fill_uniform(T* data, size_t count, uint64_t seed) {
  const size_t step = size_t{gridDim.x} * blockDim.x;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step) {
    // SplitMix64 of the index: any element can be made without the ones before it.
    uint64_t bits = (i + (seed << 40) + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    using Wide = std::conditional_t<sizeof(T) == sizeof(double), double, float>;
    const int64_t whole = static_cast<int64_t>(bits ^ (bits >> 31)) >> (63 - Digits);
    data[i] = static_cast<T>(static_cast<Wide>(whole) / static_cast<Wide>(int64_t{1} << Digits));
  }
}

template <int Digits, class T>
void launch_fill(T* device, size_t count, uint64_t seed) {
  const auto blocks = static_cast<unsigned>(std::min<size_t>(count / kThreads + 1, 1 << 14));
  fill_uniform<Digits><<<blocks, kThreads>>>(device, count, seed);
  check(cudaGetLastError(), "launch of fill_uniform");
}

}  // namespace

void launch_empty(cudaStream_t stream) {
  empty<<<1, 1, 0, stream>>>();
  check(cudaGetLastError(), "launch of empty");
}

void launch_mark(cudaStream_t stream) {
  warpwatch_mark<<<1, 1, 0, stream>>>();
  check(cudaGetLastError(), "launch of warpwatch_mark");
}

void launch_count_cycles(double* megahertz, cudaStream_t stream) {
  count_cycles<<<1, 1, 0, stream>>>(megahertz);
  check(cudaGetLastError(), "launch of count_cycles");
}

void launch_arithmetic(int multiprocessors, cudaStream_t stream) {
  multiply_add<<<4 * multiprocessors, kThreads, 0, stream>>>(0.5F);
  check(cudaGetLastError(), "launch of multiply_add");
}

void launch_spin(uint64_t nanoseconds, uint64_t* elapsed, cudaStream_t stream) {
  spin<<<1, 1, 0, stream>>>(nanoseconds, elapsed);
  check(cudaGetLastError(), "launch of spin");
}

void launch_hold(HoldFlags* flags, uint64_t timeout_nanoseconds, cudaStream_t stream) {
  hold<<<1, 1, 0, stream>>>(flags, timeout_nanoseconds);
  check(cudaGetLastError(), "launch of hold");
}

void launch_read(const void* data, size_t bytes, uint32_t* checksum, cudaStream_t stream) {
  const size_t count = bytes / sizeof(uint4);
  constexpr size_t kPerBlock = size_t{kThreads} * kLoadsInFlight;
  const auto blocks = static_cast<unsigned>(count / kPerBlock + 1);
  read_words<<<blocks, kThreads, 0, stream>>>(static_cast<const uint4*>(data), count, checksum);
  check(cudaGetLastError(), "launch of read_words");
}

void fill_random(float* device, size_t count, uint64_t seed) {
  launch_fill<24>(device, count, seed);
}
void fill_random(double* device, size_t count, uint64_t seed) {
  launch_fill<53>(device, count, seed);
}
void fill_random(__half* device, size_t count, uint64_t seed) {
  launch_fill<11>(device, count, seed);
}
void fill_random(__nv_bfloat16* device, size_t count, uint64_t seed) {
  launch_fill<8>(device, count, seed);
}

std::vector<int> compiled_architectures() {
  std::vector<int> architectures{__CUDA_ARCH_LIST__};
  for (int& architecture : architectures) architecture /= 10;
  return architectures;
}

}  // namespace warpwatch
