// Adds up a sum that was split to fill the card: into slices, which are a block's threadIdx.y, and
// into parts, which are the grid's blockIdx.y. The order of the additions is fixed, so results are
// the same from run to run.
#pragma once

#include <numeric>

#include "kernels/common/launch.h"
#include "kernels/common/memory.cuh"

namespace warpwatch {

// A thread's sums in memory: in packs, each beside the same pack of the next thread.
template <class T, int Count>
struct SpreadSums {
  static constexpr int kWidth = std::gcd(Count, int{kWidestAccess / sizeof(T)});

  Pack<T, kWidth>* packs;
  unsigned threads;

  __device__ SpreadSums(T* memory, unsigned thread_count)
      : packs(reinterpret_cast<Pack<T, kWidth>*>(memory)), threads(thread_count) {}

  __device__ void write(unsigned index, const T (&sums)[Count]) const {
#pragma unroll
    for (int i = 0; i < Count; i += kWidth, index += threads) {
      Pack<T, kWidth> pack;
      for (int j = 0; j < kWidth; ++j) pack.at[j] = sums[i + j];
      packs[index] = pack;
    }
  }

  // Adds up to Most threads' sums, `step` apart and below `end`, with all the loads in flight.
  template <int Most>
  __device__ void add_to(T (&sums)[Count], unsigned index, unsigned step, unsigned end) const {
#pragma unroll
    for (int i = 0; i < Count / kWidth; ++i) {
      Pack<T, kWidth> read[Most] = {};
#pragma unroll
      for (int other = 0; other < Most; ++other)
        if (index + other * step < end) read[other] = packs[index + other * step + i * threads];
#pragma unroll
      for (int j = 0; j < Most * kWidth; ++j)
        sums[i * kWidth + j % kWidth] += read[j / kWidth].at[j % kWidth];
    }
  }
};

// Leaves the totals with slice 0. Overwrites Count values of shared memory for each thread of the
// other slices.
template <class T, int Count>
__device__ void add_slices(T (&sums)[Count]) {
  constexpr int kOthers = added_at_once(sizeof(T) * Count);
  const unsigned width = blockDim.x * blockDim.z;
  const unsigned index = threadIdx.y * width + threadIdx.z * blockDim.x + threadIdx.x;
  const SpreadSums<T, Count> spread(dynamic_shared<T>(), width * (blockDim.y - 1));
#pragma unroll 1
  for (unsigned left = blockDim.y; left > 1;) {
    const unsigned keepers = (left + kOthers) / (kOthers + 1);
    if (threadIdx.y >= keepers && threadIdx.y < left) spread.write(index - width, sums);
    __syncthreads();
    if (threadIdx.y < keepers) {
      spread.template add_to<kOthers>(sums, index + (keepers - 1) * width, keepers * width,
                                      (left - 1) * width);
    }
    left = keepers;
  }
}

// Where the parts of each blockIdx.x meet. The counts are zero before a launch, and after it.
template <class T>
struct Meeting {
  unsigned* arrivals;
  T* sums;

  // So that the count does not wait for memory at the end.
  __device__ void prefetch() const {
    if (gridDim.y > 1 && thread_in_block() == 0)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(arrivals + blockIdx.x));
  }

  // Also makes what the earlier blocks wrote visible to the last.
  [[nodiscard]] __device__ bool arrives_last() const {
    unsigned earlier = 0;
    __syncthreads();
    if (thread_in_block() == 0) {
      asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                   : "=r"(earlier)
                   : "l"(arrivals + blockIdx.x), "r"(gridDim.y - 1)
                   : "memory");
    }
    return __syncthreads_or(earlier == gridDim.y - 1 ? 1 : 0) != 0;
  }
};

// Adds slices and parts. True in the block whose slice 0 now has the totals: the last to finish,
// which is quicker than a second kernel would be.
template <class T, int Count>
__device__ bool add_partial_sums(T (&sums)[Count], const Meeting<T>& meeting) {
  add_slices(sums);
  if (gridDim.y == 1) return true;

  constexpr int kParts = added_at_once(sizeof(T) * Count);
  const unsigned width = blockDim.x * blockDim.z;
  const unsigned lane = threadIdx.z * blockDim.x + threadIdx.x;
  const unsigned end = gridDim.y * width;
  const SpreadSums<T, Count> spread(meeting.sums + blockIdx.x * end * Count, end);
  if (threadIdx.y == 0) spread.write(blockIdx.y * width + lane, sums);
  if (!meeting.arrives_last()) return false;
  for (T& sum : sums) sum = 0;
  const unsigned step = blockDim.y * width;
#pragma unroll 1
  for (unsigned index = threadIdx.y * width + lane; index < end; index += kParts * step)
    spread.template add_to<kParts>(sums, index, step, end);
  add_slices(sums);
  return true;
}

}  // namespace warpwatch
