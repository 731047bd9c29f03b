// Types that own a CUDA resource.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "warpwatch/errors.h"

// From cuda_fp16.h and cuda_bf16.h, which are slow to compile.
struct __half;         // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace warpwatch {

template <class Handle, auto Release>
class Owner {
 public:
  Owner() = default;
  Owner(Owner&& other) noexcept : handle_(std::exchange(other.handle_, Handle{})) {}
  Owner& operator=(Owner&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owner() { reset(); }

  [[nodiscard]] Handle get() const { return handle_; }

  // For the function that creates the resource to fill in.
  Handle* put() {
    reset();
    return &handle_;
  }

  void reset() noexcept {
    if (handle_ == Handle{}) return;
    const auto status = Release(std::exchange(handle_, Handle{}));
    using Status = std::remove_const_t<decltype(status)>;
    if (status != Status{}) warn_release_failed(StatusText<Status>::of(status));
  }

 private:
  Handle handle_{};
};

using DeviceMemory = Owner<void*, cudaFree>;
using PinnedMemory = Owner<void*, cudaFreeHost>;
using Stream = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;
using Graph = Owner<cudaGraph_t, cudaGraphDestroy>;
using GraphExec = Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

// Both throw OutOfMemory.
DeviceMemory allocate_device(size_t bytes);
PinnedMemory allocate_pinned(size_t bytes);

// A blocking stream: it is ordered with cudaMemcpy, cudaMemset and the buffers' methods.
Stream make_stream();
Event make_event();
// What `enqueue` puts on the stream, as a graph. Nothing runs.
Graph capture(cudaStream_t stream, const std::function<void()>& enqueue);
GraphExec instantiate(const Graph& graph);

// Uniform in [-1, 1), the same for a seed on every card.
void fill_random(float* device, size_t count, uint64_t seed);
void fill_random(double* device, size_t count, uint64_t seed);
void fill_random(__half* device, size_t count, uint64_t seed);
void fill_random(__nv_bfloat16* device, size_t count, uint64_t seed);

template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  explicit DeviceBuffer(size_t count) : memory_(allocate_device(count * sizeof(T))), size_(count) {}
  explicit DeviceBuffer(const std::vector<T>& values) : DeviceBuffer(values.size()) {
    WARPWATCH_CHECK(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice));
  }

  static DeviceBuffer random(size_t count, uint64_t seed) {
    DeviceBuffer buffer(count);
    fill_random(buffer.data(), count, seed);
    return buffer;
  }

  // Full of NaN, so that an element that is never written cannot pass a check.
  static DeviceBuffer poisoned(size_t count) {
    DeviceBuffer buffer(count);
    buffer.poison();
    return buffer;
  }

  void poison() const { WARPWATCH_CHECK(cudaMemset(data(), 0xFF, bytes())); }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] size_t bytes() const { return size_ * sizeof(T); }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    WARPWATCH_CHECK(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  DeviceMemory memory_;
  size_t size_ = 0;
};

}  // namespace warpwatch
