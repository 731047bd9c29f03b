#include "harness/device/driver.h"

#include <fmt/format.h>

#include "warpwatch/errors.h"

namespace warpwatch {
namespace {

std::string dotted(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace

std::string driver_cuda_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess && version != 0 ? dotted(version) : "none";
}

std::string runtime_cuda_version() {
  int version = 0;
  // Some runtimes will not say without a driver.
  return dotted(cudaRuntimeGetVersion(&version) == cudaSuccess ? version : CUDART_VERSION);
}

}  // namespace warpwatch
