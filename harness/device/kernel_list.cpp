#include "harness/device/kernel_list.h"

#include <cuda.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "harness/clocks/plausibility.h"
#include "harness/device/driver.h"

namespace warpwatch {
namespace {

// Through the driver, because the runtime knows only the kernels of this program, not a library's.
std::optional<KernelLaunch> describe(cudaGraphNode_t node, const Card& card) {
  CUDA_KERNEL_NODE_PARAMS_v2 launch{};
  if (!call_driver("cuGraphKernelNodeGetParams_v2", node, &launch)) return std::nullopt;
  CUfunction function = launch.func;
  if (function == nullptr && !call_driver("cuKernelGetFunction", &function, launch.kern)) {
    return std::nullopt;
  }
  KernelLaunch kernel{.name = "unnamed",  // Drivers before CUDA 12.3 cannot say.
                      .grid = {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
                      .block = {launch.blockDimX, launch.blockDimY, launch.blockDimZ}};
  const char* symbol = nullptr;
  if (call_driver("cuFuncGetName", &symbol, function)) kernel.name = demangle(symbol);
  call_driver("cuFuncGetAttribute", &kernel.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
  const auto threads = static_cast<int>(launch.blockDimX * launch.blockDimY * launch.blockDimZ);
  int blocks = 0;
  call_driver("cuOccupancyMaxActiveBlocksPerMultiprocessor", &blocks, function, threads,
              size_t{launch.sharedMemBytes});
  const int whole_warps = (threads + 31) / 32 * 32;
  kernel.occupancy = static_cast<double>(blocks * whole_warps) / card.threads_per_multiprocessor;
  return kernel;
}

void collect(cudaGraph_t graph, const Card& card, std::vector<KernelLaunch>& kernels) {
  size_t count = 0;
  WARPWATCH_CHECK(cudaGraphGetNodes(graph, nullptr, &count));
  if (count == 0) return;
  std::vector<cudaGraphNode_t> nodes(count);
  WARPWATCH_CHECK(cudaGraphGetNodes(graph, nodes.data(), &count));
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type{};
    WARPWATCH_CHECK(cudaGraphNodeGetType(node, &type));
    if (type == cudaGraphNodeTypeGraph) {
      cudaGraph_t inner = nullptr;
      WARPWATCH_CHECK(cudaGraphChildGraphNodeGetGraph(node, &inner));
      collect(inner, card, kernels);
    }
    const auto kernel = type == cudaGraphNodeTypeKernel ? describe(node, card) : std::nullopt;
    if (!kernel) continue;
    const auto same = std::ranges::find_if(kernels, [&](const KernelLaunch& known) {
      return known.name == kernel->name && known.grid == kernel->grid &&
             known.block == kernel->block;
    });
    if (same == kernels.end()) {
      kernels.push_back(*kernel);
    } else {
      ++same->launches;
    }
  }
}

// Captured work does not run, so whatever keeps the card busy afterwards was not captured.
bool leaves_card_busy() {
  constexpr double kBusySeconds = 200e-6;
  const double start = steady_seconds();
  WARPWATCH_CHECK(cudaDeviceSynchronize());
  return steady_seconds() - start > kBusySeconds;
}

std::optional<Graph> try_capture(const Gpu& gpu, const std::function<void()>& enqueue) {
  WARPWATCH_CHECK(cudaDeviceSynchronize());
  try {
    return capture(gpu.stream(), enqueue);
  } catch (const std::exception& error) {
    if (std::strstr(error.what(), "cudaErrorStreamCaptureUnjoined") != nullptr)
      throw_escaped("a part of the call");
    return std::nullopt;
  }
}

}  // namespace

std::vector<KernelLaunch> list_kernels(const Gpu& gpu, const std::function<void()>& enqueue) {
  // One long wait may be the host losing its time slice.
  constexpr int kTries = 5;
  std::optional<Graph> graph;
  for (int busy = 0; (graph = try_capture(gpu, enqueue)) && leaves_card_busy();) {
    if (++busy == kTries) throw_escaped("a part of the call");
  }
  if (!graph) return {};
  size_t nodes = 0;
  WARPWATCH_CHECK(cudaGraphGetNodes(graph->get(), nullptr, &nodes));
  if (nodes == 0) throw_escaped("the call enqueues nothing on the timed stream, so its work");
  std::vector<KernelLaunch> kernels;
  try {
    collect(graph->get(), gpu.card(), kernels);
  } catch (const CallFailed&) {
    return {};
  }
  return kernels;
}

}  // namespace warpwatch
