#include <warpwatch/harness.h>
using namespace warpwatch;

__global__ void saxpy(const float* x, const float* y, float* out, int64_t n) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * x[i] + y[i];
}

struct Saxpy : Fixture {
  Job prepare(const Case& shape) override {
    const int64_t n = shape.number("n");
    auto& x = keep(DeviceBuffer<float>::random(n, 1));
    auto& y = keep(DeviceBuffer<float>::random(n, 2));
    auto& out = keep(DeviceBuffer<float>::poisoned(n));
    const auto call = [&, n] {
      saxpy<<<n / 256 + 1, 256, 0, stream()>>>(x.data(), y.data(), out.data(), n);
    };
    const auto sum = [a = x.to_host(), b = y.to_host()](size_t i) { return 2.0 * a[i] + b[i]; };
    return {.call = call,
            .verify = [&, sum] { expect_near(out.to_host(), sum, 1e-6); },
            .bytes = 3.0 * static_cast<double>(x.bytes())};
  }
};

int main(int argc, char** argv) {
  Suite suite;
  suite.add<Saxpy>("Saxpy").sweep("n", {1 << 16, 1 << 20, 1 << 24});
  return run(argc, argv, suite);
}
