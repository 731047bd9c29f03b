// Wide and asynchronous memory access.
#pragma once

#include <cstdint>

#include "kernels/common/portable.h"

namespace warpwatch {

constexpr int kWarpSize = 32;
constexpr int kWidestAccess = 16;

// Values that move in one access, or in several of the widest.
template <class T, int Count>
struct alignas(sizeof(T) * Count < kWidestAccess ? sizeof(T) * Count : kWidestAccess) Pack {
  T at[Count];
};

template <int Count, class T>
__device__ Pack<T, Count>& pack_at(T* address) {
  return *reinterpret_cast<Pack<T, Count>*>(address);
}

// For data that is read once, front to back: a miss brings 256 bytes into L2.
template <int Count, class T>
__device__ Pack<T, Count> load_streaming(const T* global) {
#if __CUDA_ARCH__ >= 800
  Pack<T, Count> values;
  T* v = values.at;
  if constexpr (sizeof(T) == sizeof(double) && Count == 1) {
    asm volatile("ld.global.nc.L2::256B.f64 %0, [%1];" : "=d"(v[0]) : "l"(global));
  } else if constexpr (sizeof(T) == sizeof(double)) {
    asm volatile("ld.global.nc.L2::256B.v2.f64 {%0, %1}, [%2];"
                 : "=d"(v[0]), "=d"(v[1])
                 : "l"(global));
  } else if constexpr (Count == 1) {
    asm volatile("ld.global.nc.L2::256B.f32 %0, [%1];" : "=f"(v[0]) : "l"(global));
  } else if constexpr (Count == 2) {
    asm volatile("ld.global.nc.L2::256B.v2.f32 {%0, %1}, [%2];"
                 : "=f"(v[0]), "=f"(v[1])
                 : "l"(global));
  } else {
    asm volatile("ld.global.nc.L2::256B.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3])
                 : "l"(global));
  }
  return values;
#else
  return *reinterpret_cast<const Pack<T, Count>*>(global);
#endif
}

WARPWATCH_PORTABLE bool is_aligned(const void* address, size_t bytes) {
  return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ int4 shared_storage[];
  return reinterpret_cast<T*>(shared_storage);
}

// Starts to copy Count values from global to shared memory, or to write zeros if not `wanted`.
template <int Count, class T>
__device__ void copy_async(T* shared, const T* global, bool wanted = true) {
#if __CUDA_ARCH__ >= 800
  constexpr int kBytes = Count * sizeof(T);
  const auto target = static_cast<uint32_t>(__cvta_generic_to_shared(shared));
  const int flag = wanted ? 1 : 0;
  // Only the widest copies can bypass L1.
  if constexpr (kBytes == kWidestAccess) {
    asm volatile(
        "{ .reg .pred zero; setp.eq.s32 zero, %2, 0;"
        "cp.async.cg.shared.global [%0], [%1], 16, zero; }" ::"r"(target),
        "l"(global), "r"(flag)
        : "memory");
  } else {
    asm volatile(
        "{ .reg .pred zero; setp.eq.s32 zero, %2, 0;"
        "cp.async.ca.shared.global [%0], [%1], %3, zero; }" ::"r"(target),
        "l"(global), "r"(flag), "n"(kBytes)
        : "memory");
  }
#else
  for (int i = 0; i < Count; ++i) shared[i] = wanted ? global[i] : T{0};
#endif
}

// Closes a group of this thread's copies.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until the block's copies have landed, but for each thread's newest Pending groups.
template <int Pending>
__device__ void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
  __syncthreads();
}

}  // namespace warpwatch
