#include "fixtures/families/matmul.h"
#include "bench/families.h"

namespace warpwatch {
namespace {

using Values = std::vector<AxisValue>;

Sweep shapes(const Values& types, const Values& trans, int64_t m, const Values& n, int64_t k) {
  return {.values = {{"type", types}, {"trans", trans}, {"m", {m}}, {"n", n}, {"k", {k}}},
          .variants = {"cublaslt", "cublaslt_autotuned"}};
}

}  // namespace

Family matmul_family() {
  const Values wide{"tf32", "fp16", "bf16"};
  const Values all{"tf32", "fp16", "bf16", "fp8", "int8"};
  Sweep query = shapes({"bf16", "fp8"}, {"tn"}, 4096, {1, 2048}, 4096);
  query.variants = {"heuristic"};
  // The 8-bit types have fast kernels only for tn, which is how frameworks call a linear layer.
  return {
      .name = "Matmul",
      .fixture = make_fixture<MatmulFixture>,
      .variants = {{"cublaslt"},
                   {.name = "cublaslt_autotuned", .autotuned = true},
                   {"heuristic", Clock::kHost}},
      .axes = {{.name = "type", .choices = {"tf32", "fp16", "bf16", "fp8", "int8"}},
               {.name = "trans", .choices = {"nn", "nt", "tn", "tt"}},
               {"m"},
               {"n"},
               {"k"},
               {.name = "batch", .fallback = 1}},
      .sweeps = {// A transformer of width 4,096: its projections, at 2,048 tokens and in decoding.
                 shapes(all, {"tn"}, 4096, {1, 2, 4, 8, 16, 2048}, 4096),
                 shapes(all, {"tn"}, 11008, {16, 2048}, 4096),
                 shapes(all, {"tn"}, 4096, {16, 2048}, 11008),
                 shapes(wide, {"nn", "nt", "tn", "tt"}, 2048, {2048}, 2048),
                 // Misaligned: an odd vocabulary, and nothing a multiple of eight.
                 shapes(wide, {"tn"}, 50257, {512}, 768),
                 shapes(wide, {"nn", "tn"}, 1023, {1025}, 1027), query}};
}

}  // namespace warpwatch
