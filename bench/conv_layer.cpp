#include "fixtures/families/conv_layer.h"
#include "bench/families.h"

namespace warpwatch {
namespace {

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

const std::vector<std::string> kPasses{"forward", "data_grad", "filter_grad"};

Sweep sweep_of(const Layer& layer, const std::vector<std::string>& passes,
               std::vector<AxisValue> types, std::vector<AxisValue> layouts,
               std::vector<std::string> variants) {
  return {.values = {{"pass", {passes.begin(), passes.end()}},
                     {"type", std::move(types)},
                     {"layout", std::move(layouts)},
                     {"batch", {32}},
                     {"channels", {layer.channels}},
                     {"size", {layer.size}},
                     {"filters", {layer.filters}},
                     {"filter_size", {layer.filter_size}},
                     {"stride", {layer.stride}},
                     {"dilation", {layer.dilation}},
                     {"groups", {layer.groups}},
                     {"dims", {layer.dims}}},
          .variants = std::move(variants)};
}

}  // namespace

Family conv_layer_family() {
  Family family{.name = "ConvLayer",
                .fixture = make_fixture<ConvLayerFixture>,
                .variants = {{"cudnn"},
                             {.name = "cudnn_autotuned", .autotuned = true},
                             {"plan", Clock::kHost}},
                .axes = {{.name = "pass", .choices = kPasses},
                         {.name = "type", .choices = {"fp32", "tf32", "fp16"}},
                         {.name = "layout", .choices = {"nchw", "nhwc"}},
                         {"batch"},
                         {"channels"},
                         {.name = "size", .max = 1 << 20},
                         {"filters"},
                         {.name = "filter_size", .max = 1024},
                         {.name = "stride", .max = 1024, .fallback = 1},
                         {.name = "dilation", .max = 1024, .fallback = 1},
                         {.name = "groups", .fallback = 1},
                         {.name = "dims", .min = 2, .max = 3, .fallback = 2}}};
  const std::vector<std::string> timed{"cudnn", "cudnn_autotuned"};
  family.sweeps.push_back(
      sweep_of(kResNetEarly, kPasses, {"fp32", "fp16"}, {"nchw", "nhwc"}, timed));
  family.sweeps.back().quick = true;
  // The other layers run in the two forms in which frameworks keep them.
  for (const Layer& layer :
       {kResNetStem, kResNetDownsample, kResNetLate, kPointwise, kDepthwise, kDilated, kVolume}) {
    family.sweeps.push_back(sweep_of(layer, kPasses, {"fp32"}, {"nchw"}, timed));
    family.sweeps.push_back(sweep_of(layer, kPasses, {"fp16"}, {"nhwc"}, timed));
  }
  family.sweeps.push_back(sweep_of(kResNetEarly, kPasses, {"fp16"}, {"nhwc"}, {"plan"}));
  return family;
}

}  // namespace warpwatch
