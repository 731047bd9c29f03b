#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <stdexcept>
#include <string>

namespace warpwatch {

// A CUDA or library call that failed.
struct CallFailed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct WrongResult : std::runtime_error {
  explicit WrongResult(const std::string& detail) : runtime_error("wrong result: " + detail) {}
};

// The benchmark does not apply here. Unlike every other exception, this is no failure.
struct Skip : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NoGpu : Skip {
  using Skip::Skip;
};

struct OutOfMemory : Skip {
  // Sizes are doubles, because the product of a shape's axes can pass 2^64.
  OutOfMemory(const char* where, double needed_bytes, double free_bytes);
};

// Specialise this for a library's status type to use WARPWATCH_CHECK on its calls.
template <class Status>
struct StatusText;

template <>
struct StatusText<cudaError_t> {
  static std::string of(cudaError_t status);
};

[[noreturn]] void throw_call_failed(const char* call, const std::string& status);

// Every CUDA library has zero for success.
template <class Status>
void check(Status status, const char* call) {
  if (status != Status{}) throw_call_failed(call, StatusText<Status>::of(status));
}

// For destructors, which cannot throw.
void warn_release_failed(const std::string& status) noexcept;

// Throw OutOfMemory unless that much is free.
void require_device_memory(double bytes);
void require_host_memory(double bytes);

}  // namespace warpwatch

#define WARPWATCH_CHECK(call) ::warpwatch::check((call), #call)
