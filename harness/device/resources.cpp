#include "warpwatch/resources.h"

namespace warpwatch {

DeviceMemory allocate_device(size_t bytes) {
  DeviceMemory memory;
  if (bytes == 0) return memory;
  const cudaError_t status = cudaMalloc(memory.put(), bytes);
  if (status == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    size_t free = 0;
    size_t total = 0;
    WARPWATCH_CHECK(cudaMemGetInfo(&free, &total));
    throw OutOfMemory("device", static_cast<double>(bytes), static_cast<double>(free));
  }
  check(status, "cudaMalloc");
  return memory;
}

PinnedMemory allocate_pinned(size_t bytes) {
  require_host_memory(static_cast<double>(bytes));
  PinnedMemory memory;
  WARPWATCH_CHECK(cudaMallocHost(memory.put(), bytes));
  return memory;
}

Stream make_stream() {
  Stream stream;
  WARPWATCH_CHECK(cudaStreamCreate(stream.put()));
  return stream;
}

Event make_event() {
  Event event;
  WARPWATCH_CHECK(cudaEventCreate(event.put()));
  return event;
}

Graph capture(cudaStream_t stream, const std::function<void()>& enqueue) {
  Graph graph;
  WARPWATCH_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  try {
    enqueue();
  } catch (...) {
    // The stream is unusable until the capture ends. The first error is the one to report.
    static_cast<void>(cudaStreamEndCapture(stream, graph.put()));
    static_cast<void>(cudaGetLastError());
    throw;
  }
  WARPWATCH_CHECK(cudaStreamEndCapture(stream, graph.put()));
  return graph;
}

GraphExec instantiate(const Graph& graph) {
  GraphExec executable;
  WARPWATCH_CHECK(cudaGraphInstantiateWithFlags(executable.put(), graph.get(), 0));
  return executable;
}

}  // namespace warpwatch
