// The third second of a plain loop of one cuBLAS call, to check --load=sustained against. It shares
// no timing code with the harness: plain_loop bf16|fp32 M N K BATCH
#include <fmt/format.h>

#include "fixtures/libraries/cublas_lt.h"
#include "fixtures/problems/gemm.h"
#include "warpwatch/sampling.h"

namespace warpwatch {
namespace {

void loop(const std::function<void()>& call, const Gpu& gpu) {
  constexpr int kCallsBetweenWaits = 500;
  double seconds_each = 0;
  for (int second = 0; second < 3; ++second) {
    const double start = steady_seconds();
    int calls = 0;
    for (; steady_seconds() - start < 1; calls += kCallsBetweenWaits) {
      for (int i = 0; i < kCallsBetweenWaits; ++i) call();
      gpu.synchronize();
    }
    seconds_each = (steady_seconds() - start) / calls;
  }
  fmt::print("{:.1f} us\n", seconds_each * 1e6);
}

void run_loop(const std::vector<std::string>& words) {
  if (words.size() != 5 || (words[0] != "bf16" && words[0] != "fp32"))
    throw std::runtime_error("usage: plain_loop bf16|fp32 M N K BATCH");
  Gpu gpu(0);
  const GemmShape shape{std::stoi(words[1]), std::stoi(words[2]), std::stoi(words[3]),
                        std::stoi(words[4])};
  if (words[0] == "fp32") {
    const GemmProblem problem(shape, Element::kFp32);
    return loop([&] { cublas_gemm(gpu.shared<Cublas>(), problem.view<float>()); }, gpu);
  }
  MatmulSpec spec = plain_product(shape, Element::kBf16);
  spec.a.transpose = Transpose::kPlain;
  const GemmProblem problem(spec);
  const Matmul matmul(gpu.shared<Cublas>(), problem.operands());
  loop([&, choice = matmul.ask(1)[0]] { matmul.run(choice); }, gpu);
}

}  // namespace
}  // namespace warpwatch

int main(int argc, char** argv) {
  try {
    warpwatch::run_loop({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
