#pragma once

#include <cstdlib>
#include <map>
#include <memory>

#include "test/program.h"
#include "warpwatch/gpu.h"

namespace warpwatch::test {

template <class Methods>
auto method_named(const Methods& methods, const std::string& name) {
  return std::map(methods.begin(), methods.end()).at(name);
}

// Skips without a GPU, or fails if WARPWATCH_REQUIRE_GPU is set.
class GpuTest : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      count_gpus();
    } catch (const NoGpu& reason) {
      if (std::getenv("WARPWATCH_REQUIRE_GPU") != nullptr) FAIL() << reason.what();
      GTEST_SKIP() << reason.what();
    }
  }

  Gpu& gpu() {
    if (!gpu_) gpu_ = std::make_unique<Gpu>(0);
    return *gpu_;
  }

  template <class T>
  static std::vector<T> download(const T* device, size_t count) {
    std::vector<T> values(count);
    WARPWATCH_CHECK(cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

  template <class T>
  static void nudge(T* device, T amount) {
    const T value = download(device, 1)[0] + amount;
    WARPWATCH_CHECK(cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice));
  }

 private:
  std::unique_ptr<Gpu> gpu_;
};

}  // namespace warpwatch::test
