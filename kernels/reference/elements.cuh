// Reading tensors whose type is chosen at run time.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <type_traits>

#include "kernels/reference/reference.h"

namespace warpwatch::reference {

constexpr int kThreads = 256;

__device__ inline int64_t thread_index() { return int64_t{blockIdx.x} * kThreads + threadIdx.x; }

inline unsigned blocks_for(int64_t threads) {
  return static_cast<unsigned>(ceil_div(threads, kThreads));
}

template <class Visitor>
__device__ auto visit(const TensorView& tensor, const Visitor& visitor) {
  void* data = tensor.data;
  if (tensor.element == Element::kFp32) return visitor(static_cast<float*>(data));
  if (tensor.element == Element::kFp64) return visitor(static_cast<double*>(data));
  if (tensor.element == Element::kFp16) return visitor(static_cast<__half*>(data));
  if (tensor.element == Element::kBf16) return visitor(static_cast<__nv_bfloat16*>(data));
  if (tensor.element == Element::kFp8) return visitor(static_cast<__nv_fp8_e4m3*>(data));
  if (tensor.element == Element::kInt8) return visitor(static_cast<int8_t*>(data));
  return visitor(static_cast<int32_t*>(data));
}

template <class T>
__device__ double widen(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return static_cast<float>(value);
  }
}

__device__ inline double load(const TensorView& tensor, int64_t i) {
  return visit(tensor, [&](const auto* data) { return widen(data[i]); });
}

}  // namespace warpwatch::reference
