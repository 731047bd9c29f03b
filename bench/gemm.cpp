#include "fixtures/families/gemm.h"
#include "bench/families.h"

namespace warpwatch {
namespace {

using Values = std::vector<AxisValue>;

Sweep shapes(int64_t m, const Values& n, int64_t k, const Values& batch,
             const std::vector<std::string>& variants = {"cublas", "naive", "tuned"}) {
  return {.values = {{"m", {m}}, {"n", n}, {"k", {k}}, {"batch", batch}}, .variants = variants};
}

template <class T>
Family gemm_family(const char* name) {
  Family family{.name = name,
                .fixture = make_fixture<GemmFixture<T>>,
                .variants = {{"cublas"}, {"naive"}, {"tuned"}, {"host", Clock::kHost, false}},
                .axes = {{"m"}, {"n"}, {"k"}, {"batch"}},
                .sweeps = {shapes(150, {2}, 256, {1, 10, 100, 1000, 10'000}),
                           shapes(150, {1, 4, 8, 16, 32, 64}, 256, {10'000}),
                           shapes(150, {2}, 256, {10, 100}, {"host"})}};
  family.sweeps[0].quick = true;
  family.sweeps[2].quick = true;
  for (const int64_t size : {4, 8, 16, 32}) {
    family.sweeps.push_back(shapes(size, {size}, size, {100'000}));
  }
  family.sweeps.push_back(shapes(1024, {1024}, 1024, {1}, {"cublas", "naive"}));
  family.sweeps.push_back(shapes(4096, {4096}, 4096, {1}, {"cublas"}));
  return family;
}

}  // namespace

Family sgemm_family() {
  Family family = gemm_family<float>("Sgemm");
  // Neighbours of the tuned shapes, so that a gain on one shape alone would show.
  family.sweeps.push_back(shapes(97, {2, 16}, 100, {10'000}, {"cublas", "tuned"}));
  family.sweeps.push_back(shapes(333, {3, 24}, 513, {2000}, {"cublas", "tuned"}));
  family.sweeps.push_back(shapes(13, {13}, 13, {100'000}, {"cublas", "tuned"}));
  return family;
}

Family dgemm_family() { return gemm_family<double>("Dgemm"); }

}  // namespace warpwatch
