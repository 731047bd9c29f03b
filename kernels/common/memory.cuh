// Wide and asynchronous memory access.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/common/portable.h"

namespace warpwatch {

// Values that move in one access, or in several of the widest.
template <class T, int Count>
struct alignas(sizeof(T) * Count < kWidestAccess ? sizeof(T) * Count : kWidestAccess) Pack {
  T at[Count];
};

template <int Count, class T>
__device__ Pack<T, Count>& pack_at(T* address) {
  return *reinterpret_cast<Pack<T, Count>*>(address);
}

// Keeps a value in a register. The compiler would rather work it out again in every turn of a loop.
template <class T>
__device__ T kept(T value) {
  if constexpr (std::is_pointer_v<T>) {  // NOLINT(bugprone-branch-clone): the constraints differ.
    asm("" : "+l"(value));
  } else {
    asm("" : "+r"(value));
  }
  return value;
}

// For a pointer that was kept, which hides where it points.
template <class T>
__device__ T& in_global(T* address) {
  __builtin_assume(__isGlobal(address) != 0);
  return *address;
}

// For data that is read once, front to back: a miss brings 256 bytes into L2.
template <int Count, class T>
__device__ Pack<T, Count> load_streaming(const T* global) {
  static_assert(Count <= 2);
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
  } else {
    asm volatile("ld.global.nc.L2::256B.v2.f32 {%0, %1}, [%2];"
                 : "=f"(v[0]), "=f"(v[1])
                 : "l"(global));
  }
  return values;
#else
  return *reinterpret_cast<const Pack<T, Count>*>(global);
#endif
}

// Has no branch, so that many can be in flight. A miss brings the whole line into L2.
template <class T>
__device__ T load_or_zero(const T* global, bool wanted) {
  T value = 0;
  if constexpr (std::is_same_v<T, double>) {
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p ld.global.nc.L2::128B.f64 %0, [%1]; }"
                 : "+d"(value)
                 : "l"(global), "r"(wanted ? 1 : 0));
  } else {
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p ld.global.nc.L2::128B.f32 %0, [%1]; }"
                 : "+f"(value)
                 : "l"(global), "r"(wanted ? 1 : 0));
  }
  return value;
}

template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ int4 shared_storage[];
  return reinterpret_cast<T*>(shared_storage);
}

// In bytes. It takes one register, and a pointer two.
using SharedAddress = uint32_t;

__device__ inline SharedAddress shared_address(const void* shared) {
  return static_cast<SharedAddress>(__cvta_generic_to_shared(shared));
}

template <class T>
__device__ T* at_shared(SharedAddress address) {
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

// Starts to copy a value from global to shared memory, or to write zero if not `wanted`.
template <class T>
__device__ void copy_async(T* shared, const T* global, bool wanted = true) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "{ .reg .pred zero; setp.eq.s32 zero, %2, 0;"
      "cp.async.ca.shared.global [%0], [%1], %3, zero; }" ::"r"(shared_address(shared)),
      "l"(global), "r"(wanted ? 1 : 0), "n"(sizeof(T))
      : "memory");
#else
  *shared = wanted ? *global : T{0};
#endif
}

// Starts to copy an aligned piece of 16 bytes, past L1. A miss brings the whole line into L2.
__device__ inline void copy_piece(SharedAddress shared, const void* global) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(shared), "l"(global)
               : "memory");
#else
  *at_shared<int4>(shared) = *static_cast<const int4*>(global);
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

__device__ inline int thread_in_block() {
  return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

}  // namespace warpwatch
