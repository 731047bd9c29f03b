#include "fixtures/families/conv.h"
#include "bench/families.h"

#ifdef WARPWATCH_HAS_CUDNN
#include "fixtures/libraries/cudnn_legacy.h"
#endif

namespace warpwatch {

Family conv_family() {
  constexpr int64_t kMostPixels = 1 << 20;
  const std::vector<std::string> main_variants{"tuned", "cufft", "cudnn", "cudnn_autotuned"};
  const auto images = [](std::vector<AxisValue> batch, int64_t size, int64_t width, int64_t filters,
                         std::vector<AxisValue> filter_size) {
    return std::map<std::string, std::vector<AxisValue>>{{"batch", std::move(batch)},
                                                         {"channels", {3}},
                                                         {"size", {size}},
                                                         {"width", {width}},
                                                         {"filters", {filters}},
                                                         {"filter_size", std::move(filter_size)}};
  };
  Family family{
      .name = "Conv",
      .fixture = make_fixture<ConvFixture>,
      .variants = {{"naive"}, {"cufft"}, {"tuned"}},
      .axes = {{"batch"},
               {"channels"},
               {.name = "size", .max = kMostPixels},
               {.name = "width", .min = 0, .max = kMostPixels, .fallback = 0},  // 0: as size.
               {"filters"},
               {.name = "filter_size", .max = 1024},
               {.name = "padding", .min = 0, .max = 1024, .fallback = 0},
               {.name = "stride", .max = 1024, .fallback = 1}},
      .sweeps = {{.values = images({10}, 256, 0, 10, {5}), .quick = true},
                 {.values = images({1, 64}, 256, 0, 10, {5})},
                 {.values = images({10}, 200, 300, 16, {3, 5, 7}), .variants = main_variants}}};
#ifdef WARPWATCH_HAS_CUDNN
  // The pair tells whether autotuning is the remedy, so here it runs unasked.
  family.variants.insert(family.variants.end(), {{"cudnn"}, {"cudnn_autotuned"}});
  for (const auto& [name, algorithm] : legacy_algorithms()) family.variants.push_back({name});
#endif
  return family;
}

}  // namespace warpwatch
