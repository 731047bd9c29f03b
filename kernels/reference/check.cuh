// Setting an output against its definition. A definition has:
//   Sum sum(index, share)    its share of the terms of an element
//   Sum finish(index, sum)   the element, from all its terms
//   int64_t offset(index)    where the element lies in the output
#pragma once

#include <algorithm>

#include "kernels/reference/elements.cuh"

namespace warpwatch::reference {

struct Sum {
  double value = 0;
  double magnitude = 0;
  double weight = 0;  // For a definition that divides by another sum.

  __device__ void add(double term) {
    value += term;
    magnitude += fabs(term);
  }
};

// Which share of an element's terms a thread adds.
struct Share {
  int first, step;
};

__device__ inline void report(Findings* findings, int64_t index, double actual, double expected,
                              double tolerance) {
  if (atomicAdd(&findings->wrong, 1) != 0) return;
  findings->index = index;
  findings->actual = actual;
  findings->expected = expected;
  findings->tolerance = tolerance;
}

// Doubles from zero up are in the order of their bits. Few threads get past the plain comparison.
__device__ inline void raise_to(double* largest, double value) {
  if (value > *static_cast<volatile double*>(largest))
    atomicMax(reinterpret_cast<long long*>(largest), __double_as_longlong(value));
}

__device__ inline uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15;
  return (bits ^ (bits >> 29)) * 0xBF58476D1CE4E5B9;
}

// Shared is false for a thread to an element, and true for a block to one, where sums are long.
template <bool Shared, class Definition>
__global__ void recompute(Definition definition, TensorView output, int64_t size, Check check) {
  const int64_t slot = Shared ? blockIdx.x : thread_index();
  int64_t index = slot * check.step;
  // Scattered within its step, which could otherwise keep to one row or channel.
  if (check.step > 1) index += static_cast<int64_t>(scramble(slot) >> 20) % check.step;
  if (index >= size) return;
  Sum sum =
      definition.sum(index, Shared ? Share{static_cast<int>(threadIdx.x), kThreads} : Share{0, 1});
  if constexpr (Shared) {
    __shared__ double shares[3][kThreads];
    shares[0][threadIdx.x] = sum.value;
    shares[1][threadIdx.x] = sum.magnitude;
    shares[2][threadIdx.x] = sum.weight;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int i = 1; i < kThreads; ++i)
      sum = {sum.value + shares[0][i], sum.magnitude + shares[1][i], sum.weight + shares[2][i]};
  }
  sum = definition.finish(index, sum);
  const double actual = load(output, definition.offset(index));
  const double tolerance = check.tolerance.at(sum.value, sum.magnitude);
  const bool near = fabs(actual - sum.value) <= tolerance;
  if (!near) report(check.findings, index, actual, sum.value, tolerance);
  raise_to(&check.findings->largest_error, fabs(actual - sum.value));
  raise_to(&check.findings->largest_expected, fabs(sum.value));
}

// Every element has to be finite, and goes into the hash: a sum, so that order plays no part.
template <class Definition>
__global__ void survey(Definition definition, TensorView output, int64_t size, Findings* findings) {
  __shared__ unsigned long long of_block;
  if (threadIdx.x == 0) of_block = 0;
  __syncthreads();
  unsigned long long hash = 0;
  for (int64_t i = thread_index(); i < size; i += int64_t{gridDim.x} * kThreads) {
    const double value = load(output, definition.offset(i));
    if (!isfinite(value)) report(findings, i, value, NAN, 0);
    hash += scramble(scramble(i + 1) ^ __double_as_longlong(value));
  }
  atomicAdd(&of_block, hash);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&findings->hash, of_block);
}

template <class Places>
cudaError_t run_survey(const Places& places, TensorView output, int64_t size, Findings* findings) {
  constexpr unsigned kMostBlocks = 2048;
  survey<<<std::min(blocks_for(size), kMostBlocks), kThreads>>>(places, output, size, findings);
  return cudaGetLastError();
}

template <bool Shared, class Definition>
cudaError_t run_check(const Definition& definition, TensorView output, int64_t size,
                      const Check& check) {
  const int64_t slots = ceil_div(size, check.step);
  const unsigned blocks = Shared ? static_cast<unsigned>(slots) : blocks_for(slots);
  recompute<Shared><<<blocks, kThreads>>>(definition, output, size, check);
  return run_survey(definition, output, size, check.findings);
}

}  // namespace warpwatch::reference
