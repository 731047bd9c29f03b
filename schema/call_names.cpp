#include "schema/call_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

namespace warpwatch {
namespace {

template <class Enum>
const char* word(Enum value, std::initializer_list<const char*> words) {
  return std::data(words)[static_cast<size_t>(value)];
}

const char* word_of(Element element) {
  return word(element, {"fp64", "fp32", "fp16", "bf16", "fp8", "int8", "int32"});
}

std::string extents_text(std::span<const int> extents) {
  if (std::ranges::count(extents, extents[0]) == std::ssize(extents))
    return fmt::to_string(extents[0]);
  return fmt::to_string(fmt::join(extents, "x"));
}

struct Name : ParsedName {
  template <class T>
  void add(const std::string& axis, const T& value, bool is_default = false) {
    if (!is_default) axes.emplace_back(axis, fmt::to_string(value));
  }
};

}  // namespace

ParsedName name_of(const ConvSpec& conv) {
  const ConvGeometry& g = conv.geometry;
  const std::array all{g.depth, g.height, g.width};
  const auto is_flat = [](const ConvExtent& each) {
    return each.size == 1 && each.window == 1 && each.padding == 0;
  };
  std::span<const ConvExtent> extents = all;
  while (extents.size() > 1 && is_flat(extents[0])) extents = extents.subspan(1);
  const auto text = [&](int ConvExtent::* field) {
    std::vector<int> values(extents.size());
    std::ranges::transform(extents, values.begin(), field);
    return extents_text(values);
  };
  Name name{{"ConvLayer", "cudnn"}};
  name.add("pass", word(conv.pass, {"forward", "data_grad", "filter_grad"}));
  name.add("type", conv.tf32 ? "tf32" : word_of(conv.element));
  name.add("layout", g.channels_last ? "nhwc" : "nchw");
  name.add("batch", g.batch);
  name.add("channels", g.channels);
  name.add("size", text(&ConvExtent::size));
  name.add("filters", g.filters);
  name.add("filter_size", text(&ConvExtent::window));
  name.add("stride", text(&ConvExtent::stride), text(&ConvExtent::stride) == "1");
  name.add("dilation", text(&ConvExtent::dilation), text(&ConvExtent::dilation) == "1");
  name.add("padding", text(&ConvExtent::padding),
           std::ranges::all_of(extents, [](const ConvExtent& each) {
             return each.padding == each.same_padding();
           }));
  name.add("groups", g.groups, g.groups == 1);
  name.add("dims", extents.size(), extents.size() == 2);
  name.add("deterministic", 1, !conv.deterministic);
  name.add("bias", 1, !conv.bias);
  return name;
}

ParsedName name_of(const MatmulSpec& matmul, const char* variant) {
  Name name{{"Matmul", variant}};
  const char* complex = matmul.input == Element::kFp64 ? "complex128" : "complex64";
  const char* real = matmul.tf32 ? "tf32" : word_of(matmul.input);
  name.add("type", matmul.complex ? complex : real);
  name.add("trans", std::string(word(matmul.a.transpose, {"n", "t", "c"})) +
                        word(matmul.b.transpose, {"n", "t", "c"}));
  name.add("m", matmul.m);
  name.add("n", matmul.n);
  name.add("k", matmul.k);
  name.add("batch", matmul.batch, matmul.batch == 1);
  name.add("output", word_of(matmul.output), matmul.output == usual_output(matmul.input));
  const std::array<std::pair<std::string, Strided>, 3> matrices{
      {{"a", matmul.stored_a()}, {"b", matmul.stored_b()}, {"c", matmul.stored_c()}}};
  for (const auto& [letter, stored] : matrices)
    name.add("ld" + letter, stored.line_step, stored.line_step == stored.width);
  for (const auto& [letter, stored] : matrices) {
    name.add("stride_" + letter, stored.batch_step,
             matmul.batch == 1 || stored.batch_step == stored.line_step * stored.lines);
  }
  name.add("alignment", matmul.alignment, matmul.alignment == MatmulSpec::kFullAlignment);
  name.add("beta", matmul.beta, matmul.beta == 0);
  name.add("epilogue",
           matmul.bias ? word(matmul.activation, {"bias", "relu_bias", "gelu_bias"})
                       : word(matmul.activation, {"none", "relu", "gelu"}),
           !matmul.bias && matmul.activation == Activation::kNone);
  name.add("scales", word(matmul.scales, {"none", "tensor", "vector"}),
           matmul.scales == Scales::kNone);
  name.add("workspace", matmul.workspace, matmul.workspace == MatmulSpec::kUsualWorkspace);
  return name;
}

ParsedName name_of(const FftSpec& fft) {
  Name name{{"Fft", word(fft.kind, {"c2c", "r2c", "c2r"})}};
  name.add("type", word_of(fft.element), fft.element == Element::kFp32);
  name.add("dims", fft.dims);
  name.add("length", extents_text(std::span(fft.lengths).last(fft.dims)));
  name.add("batch", fft.batch);
  const auto add_distance = [&](const char* axis, const Strided& stored) {
    const Strided usual = FftSpacing{stored.line_step}.stored(stored.lines, fft.batch);
    name.add(axis, stored.batch_step, fft.batch == 1 || stored.batch_step == usual.batch_step);
  };
  name.add("stride", fft.input.stride, fft.input.stride == 1);
  add_distance("distance", fft.is_inverse() ? fft.spectrum() : fft.signal());
  name.add("output_stride", fft.output.stride, fft.output.stride == fft.input.stride);
  add_distance("output_distance", fft.is_inverse() ? fft.signal() : fft.spectrum());
  return name;
}

ParsedName name_of(const AttentionSpec& attention) {
  Name name{{"Attention", "cudnn"}};
  name.add("pass", word(attention.pass, {"inference", "forward", "backward"}));
  name.add("type", word_of(attention.element));
  name.add("batch", attention.batch);
  name.add("heads", attention.heads);
  name.add("kv_heads", attention.kv_heads, attention.kv_heads == attention.heads);
  name.add("length", attention.length);
  name.add("kv_length", attention.kv_length, attention.kv_length == attention.length);
  name.add("head_size", attention.head_size);
  name.add("mask", "causal", !attention.causal);
  name.add("layout", "bshd", !attention.heads_interleaved);
  return name;
}

}  // namespace warpwatch
