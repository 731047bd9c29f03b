#include "warpwatch/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <limits>
#include <utility>

#include "support/text.h"
#include "warpwatch/verify.h"

namespace warpwatch {
namespace {

std::string exact_and_rounded(double bytes) {
  return fmt::format("{:.0f} bytes ({})", bytes,
                     bytes < 1e19 ? format_bytes(static_cast<size_t>(bytes)) : "over 8 EiB");
}

double available_host_bytes() {
  std::ifstream memory("/proc/meminfo");
  std::string key;
  std::string unit;
  double kibibytes = 0;
  while (memory >> key >> kibibytes && std::getline(memory, unit)) {
    if (key == "MemAvailable:") return kibibytes * 1024;
  }
  return std::numeric_limits<double>::infinity();
}

}  // namespace

OutOfMemory::OutOfMemory(const char* where, double needed_bytes, double free_bytes)
    : Skip(fmt::format("needs {} of {} memory, and {} are free", exact_and_rounded(needed_bytes),
                       where, exact_and_rounded(free_bytes))) {}

std::string StatusText<cudaError_t>::of(cudaError_t status) {
  // The runtime remembers the error, and would blame it on the next launch.
  static_cast<void>(cudaGetLastError());
  return fmt::format("{} ({})", cudaGetErrorName(status), cudaGetErrorString(status));
}

void throw_call_failed(const char* call, const std::string& status) {
  const std::string_view function(call, std::strcspn(call, "("));
  throw CallFailed(fmt::format("{} failed: {}", function, status));
}

void warn_release_failed(const std::string& status) noexcept {
  // After a kernel fault every release fails, and once says it all.
  static bool warned = false;
  if (std::exchange(warned, true)) return;
  std::fprintf(stderr, "warning: releasing a CUDA resource failed: %s\n", status.c_str());
}

void require_device_memory(double bytes) {
  size_t free = 0;
  size_t total = 0;
  WARPWATCH_CHECK(cudaMemGetInfo(&free, &total));
  if (bytes > static_cast<double>(free)) {
    throw OutOfMemory("device", bytes, static_cast<double>(free));
  }
}

void require_host_memory(double bytes) {
  const double free = available_host_bytes();
  if (bytes > free) throw OutOfMemory("host", bytes, free);
}

void throw_wrong_element(size_t index, double actual, double expected, double tolerance) {
  throw WrongResult(fmt::format("element {} is {:.9g}, not {:.9g} within {:.3g}", index, actual,
                                expected, tolerance));
}

}  // namespace warpwatch
