// The default sweeps. A name, once released, stays: add to them, but do not take from them.
#include "bench/default_suite.h"

#include <algorithm>

#include "bench/default_layers.h"
#include "fixtures/families.h"
#include "fixtures/families/gemm.h"
#include "fixtures/libraries/versions.h"

namespace warpwatch {
namespace {

using Values = std::vector<AxisValue>;
using Names = std::vector<std::string>;
using Sweeps = std::vector<Sweep>;

constexpr int64_t kKibi = int64_t{1} << 10;
constexpr int64_t kMebi = int64_t{1} << 20;
constexpr int64_t kGibi = int64_t{1} << 30;
constexpr int kPlacements = 4;

Sweep quick(Sweep sweep) {
  sweep.quick = true;
  return sweep;
}

Family with_sweeps(Family family, Sweeps sweeps) {
  family.sweeps = std::move(sweeps);
  family.placements = kPlacements;
  return family;
}

// A variant that no sweep takes runs in the first, so that a new one is never left out.
void take_every_variant(Family& family) {
  if (family.sweeps.empty()) return;
  for (const Variant& variant : family.variants) {
    const auto takes_it = [&](const Sweep& sweep) {
      return sweep.variants.empty() || std::ranges::count(sweep.variants, variant.name) > 0;
    };
    if (std::ranges::none_of(family.sweeps, takes_it))
      family.sweeps.front().variants.push_back(variant.name);
  }
}

Sweep products(int64_t m, const Values& n, int64_t k, const Values& batch,
               Names variants = {"cublas", "naive", "tuned"}) {
  if (variants.front() == "cublas") variants.emplace_back("cublas_autotuned");
  return {.values = {{"m", {m}}, {"n", n}, {"k", {k}}, {"batch", batch}}, .variants = variants};
}

Sweeps dgemm_sweeps() {
  Sweeps sweeps{quick(products(150, {2}, 256, {1, 10, 100, 1000, 10'000})),
                products(150, {1, 4, 8, 16, 32, 64}, 256, {10'000}),
                quick(products(150, {2}, 256, {10, 100}, {"host"})),
                products(1024, {1024}, 1024, {1}, {"cublas", "naive"}),
                products(4096, {4096}, 4096, {1}, {"cublas"})};
  for (const int64_t size : {4, 8, 16, 32})
    sweeps.push_back(products(size, {size}, size, {100'000}));
  return sweeps;
}

Sweeps sgemm_sweeps() {
  Sweeps sweeps = dgemm_sweeps();
  // Neighbours of the tuned shapes, so that a gain on one shape alone would show.
  sweeps.push_back(products(97, {2, 16}, 100, {10'000}, {"cublas", "tuned"}));
  sweeps.push_back(products(333, {3, 24}, 513, {2000}, {"cublas", "tuned"}));
  sweeps.push_back(products(13, {13}, 13, {100'000}, {"cublas", "tuned"}));
  return sweeps;
}

Sweeps conv_sweeps() {
  const auto images = [](const Values& batch, int64_t size, int64_t width, int64_t filters,
                         const Values& filter_size, const Names& variants = {}) {
    return Sweep{{{"batch", batch},
                  {"channels", {3}},
                  {"size", {size}},
                  {"width", {width}},
                  {"filters", {filters}},
                  {"filter_size", filter_size}},
                 variants};
  };
  Names main_variants{"tuned", "cufft"};
#ifdef WARPWATCH_HAS_CUDNN
  main_variants.insert(main_variants.end(), {"cudnn", "cudnn_autotuned"});
#endif
  return {quick(images({10}, 256, 0, 10, {5})), images({1, 64}, 256, 0, 10, {5}),
          images({10}, 200, 300, 16, {3, 5, 7}, main_variants)};
}

Sweeps cold_start_sweeps() {
  return {{},
          quick({.variants = {"driver_start", "context", "first_launch", "cublas_first_call",
                              "cublas_second_call"}})};
}

Sweeps alloc_sweeps() {
  Sweeps sweeps{
      {.values = {{"bytes", {256, 64 * kKibi, 4 * kMebi, 256 * kMebi, 4 * kGibi}}},
       .variants = {"malloc", "free", "async_default", "async_retaining"},
       .quick = true},
      {.values = {{"bytes", {256, 64 * kKibi, 4 * kMebi, 64 * kMebi}}}, .variants = {"pinned"}},
      {.values = {{"bytes", {64 * kKibi, 256 * kMebi}}}, .variants = {"use_fresh", "use_reused"}},
      {.values = {{"bytes", {4 * kKibi, kMebi}}, {"blocks", {256}}},
       .variants = {"many_small", "one_large"}},
      {.values = {{"bytes", {4 * kGibi}}, {"blocks", {16}}}, .variants = {"churn"}}};
  for (const auto& [width, rows] : kPitchedSizes) {
    sweeps.push_back({.values = {{"bytes", {width}}, {"rows", {rows}}},
                      .variants = {"pitch_freed", "pitch_kept"}});
  }
  return sweeps;
}

// A fresh process takes most of a second, so one_shot runs at fewer sizes.
Sweeps offload_sweeps(int64_t typical, const Values& sizes, const Values& one_shot_sizes) {
  const Names in_process{"host", "resident", "transfers", "setup_each_call"};
  return {{.values = {{"n", {typical}}}, .variants = in_process, .quick = true},
          {.values = {{"n", sizes}}, .variants = in_process},
          {.values = {{"n", one_shot_sizes}}, .variants = {"one_shot"}}};
}

// The variants that solve one problem at a time take milliseconds for each.
Sweeps bfgs_sweeps() {
  return {{.values = {{"dim", {8, 32}}, {"problems", {1}}}, .quick = true},
          {.values = {{"dim", {8, 32}}, {"problems", {8}}}},
          {.values = {{"dim", {8, 32}}, {"problems", {64}}}, .variants = {"host", "fused"}},
          {.values = {{"dim", {8}}, {"problems", {4096}}}, .variants = {"host"}},
          {.values = {{"dim", {8, 32}}, {"problems", {4096}}}, .variants = {"fused"}}};
}

Sweeps matmul_sweeps() {
  const auto shapes = [](const Values& types, const Values& trans, int64_t m, const Values& n,
                         int64_t k, const Names& variants = {"cublaslt", "cublaslt_autotuned"}) {
    return Sweep{{{"type", types}, {"trans", trans}, {"m", {m}}, {"n", n}, {"k", {k}}}, variants};
  };
  const Values wide{"tf32", "fp16", "bf16"};
  const Values all{"tf32", "fp16", "bf16", "fp8", "int8"};
  // The 8-bit types have fast kernels only for tn, which is how frameworks call a linear layer.
  return {// A transformer of width 4,096: its projections, at 2,048 tokens and in decoding.
          shapes(all, {"tn"}, 4096, {1, 2, 4, 8, 16, 2048}, 4096),
          shapes(all, {"tn"}, 11008, {16, 2048}, 4096),
          shapes(all, {"tn"}, 4096, {16, 2048}, 11008),
          shapes(wide, {"nn", "nt", "tn", "tt"}, 2048, {2048}, 2048),
          // Misaligned: an odd vocabulary, and nothing a multiple of eight.
          shapes(wide, {"tn"}, 50257, {512}, 768), shapes(wide, {"nn", "tn"}, 1023, {1025}, 1027),
          shapes({"bf16", "fp8"}, {"tn"}, 4096, {1, 2048}, 4096, {"heuristic"})};
}

#ifdef WARPWATCH_HAS_CUDNN
struct Layer {
  int64_t channels, size, filters, filter_size;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t groups = 1;
  int64_t dims = 2;
};

constexpr Layer kResNetStem{3, 224, 64, 7, 2};
constexpr Layer kResNetEarly{64, 56, 64, 3};
constexpr Layer kResNetDownsample{128, 56, 128, 3, 2};
constexpr Layer kResNetLate{512, 7, 512, 3};
constexpr Layer kPointwise{1024, 14, 256, 1};
constexpr Layer kDepthwise{144, 56, 144, 3, 1, 1, 144};
constexpr Layer kDilated{256, 28, 256, 3, 1, 2};
constexpr Layer kVolume{32, 16, 32, 3, 1, 1, 1, 3};

Sweep passes_of(const Layer& layer, const Values& types, const Values& layouts,
                const Names& variants = {"cudnn", "cudnn_autotuned"}) {
  return {.values = {{"pass", {"forward", "data_grad", "filter_grad"}},
                     {"type", types},
                     {"layout", layouts},
                     {"batch", {32}},
                     {"channels", {layer.channels}},
                     {"size", {layer.size}},
                     {"filters", {layer.filters}},
                     {"filter_size", {layer.filter_size}},
                     {"stride", {layer.stride}},
                     {"dilation", {layer.dilation}},
                     {"groups", {layer.groups}},
                     {"dims", {layer.dims}}},
          .variants = variants};
}

Sweeps conv_layer_sweeps() {
  Sweeps sweeps{quick(passes_of(kResNetEarly, {"fp32", "fp16"}, {"nchw", "nhwc"})),
                passes_of(kResNetEarly, {"fp16"}, {"nhwc"}, {"plan"})};
  // The other layers run in the two forms in which frameworks keep them.
  for (const Layer& layer :
       {kResNetStem, kResNetDownsample, kResNetLate, kPointwise, kDepthwise, kDilated, kVolume}) {
    sweeps.push_back(passes_of(layer, {"fp32"}, {"nchw"}));
    sweeps.push_back(passes_of(layer, {"fp16"}, {"nhwc"}));
  }
  return sweeps;
}
#endif

Sweeps fft_sweeps() {
  const auto transforms = [](int64_t dims, const Values& lengths, int64_t batch,
                             const Names& variants = {"c2c", "r2c", "c2r"}) {
    return Sweep{{{"dims", {dims}}, {"length", lengths}, {"batch", {batch}}}, variants};
  };
  // Each list has a power of two, a smooth length and a prime.
  return {transforms(1, {1024, 1000, 1009}, 4096),
          transforms(1, {65536, 64800, 65537}, 64),
          transforms(1, {kMebi, 1'000'000, 1'000'003}, 1),
          transforms(2, {512, 480, 509}, 16),
          transforms(3, {128, 120, 127}, 1),
          transforms(1, {1024, 1000, 1009}, 4096, {"plan"})};
}

Sweeps copy_sweeps() {
  return {{.values = {{"bytes", {kMebi}}}, .quick = true},
          {.values = {{"bytes", {4 * kKibi, 64 * kMebi}}}},
          {.values = {{"bytes", {256 * kMebi}}}, .variants = {"within_device", "read"}},
          {.values = {{"bytes", {2 * kGibi}}}, .variants = {"read"}}};
}

}  // namespace

Suite default_suite() {
  Suite suite{
      .families =
          {
              with_sweeps(timer_family(), {{.values = {{"us", {1, 10, 100, 1000}}}}}),
              with_sweeps(flush_family(), {{.values = {{"bytes", {16 * kMebi, 64 * kMebi}}}}}),
              with_sweeps(sgemm_family(), sgemm_sweeps()),
              with_sweeps(dgemm_family(), dgemm_sweeps()),
              with_sweeps(conv_family(), conv_sweeps()),
              with_sweeps(cold_start_family(), cold_start_sweeps()),
              with_sweeps(alloc_family(), alloc_sweeps()),
              api_family(),
              with_sweeps(pipeline_family(), offload_sweeps(64 * kKibi,
                                                            {kKibi, 4 * kKibi, 16 * kKibi,
                                                             128 * kKibi, kMebi, 16 * kMebi},
                                                            {64 * kKibi, 16 * kMebi})),
              with_sweeps(vector_add_family(),
                          offload_sweeps(kMebi, {256 * kKibi, 4 * kMebi}, {kMebi})),
              with_sweeps(bfgs_family(), bfgs_sweeps()),
              with_sweeps(matmul_family(), matmul_sweeps()),
#ifdef WARPWATCH_HAS_CUDNN
              with_sweeps(conv_layer_family(), conv_layer_sweeps()),
              // It is timed in one place, as each of its plans compiles a kernel.
              attention_family(),
#endif
              with_sweeps(fft_family(), fft_sweeps()),
              with_sweeps(copy_family(), copy_sweeps()),
          },
      .context = library_versions,
      .health_check = check_cublas};
  add_default_layers(suite);
  for (Family& family : suite.families) take_every_variant(family);
  return suite;
}

}  // namespace warpwatch
