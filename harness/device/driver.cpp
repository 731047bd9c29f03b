#include "harness/device/driver.h"

#include "support/text.h"
#include "warpwatch/errors.h"

namespace warpwatch {

std::string driver_cuda_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess && version != 0
             ? format_cuda_version(version)
             : "none";
}

std::string runtime_cuda_version() {
  int version = 0;
  // Some runtimes will not say without a driver.
  return format_cuda_version(cudaRuntimeGetVersion(&version) == cudaSuccess ? version
                                                                            : CUDART_VERSION);
}

}  // namespace warpwatch
