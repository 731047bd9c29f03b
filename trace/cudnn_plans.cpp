#include "trace/cudnn_plans.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

namespace warpwatch::trace {
namespace {

using nlohmann::json;

struct Tensor {
  std::vector<int> extents;
  std::vector<int64_t> strides;
  std::string type;
  bool is_virtual;

  [[nodiscard]] Element element() const {
    const std::map<std::string, Element> elements{{"CUDNN_DATA_DOUBLE", Element::kFp64},
                                                  {"CUDNN_DATA_FLOAT", Element::kFp32},
                                                  {"CUDNN_DATA_HALF", Element::kFp16},
                                                  {"CUDNN_DATA_BFLOAT16", Element::kBf16}};
    return elements.at(type);
  }

  // Empty where the extents leave no difference between the layouts.
  [[nodiscard]] std::optional<bool> channels_last() const {
    for (size_t i = 2; i < extents.size() && extents.at(1) > 1; ++i) {
      if (extents[i] > 1) return strides.at(1) < strides.at(i);
    }
    return std::nullopt;
  }
};

class Graph {
 public:
  explicit Graph(const json& graph) : nodes_(graph.at("nodes").get<std::vector<json>>()) {
    for (const json& tensor : graph.at("tensors")) {
      tensors_[tensor.at("name")] = {tensor.at("dim"), tensor.at("stride"), tensor.at("dataType"),
                                     tensor.at("isVirtual")};
    }
  }

  [[nodiscard]] std::optional<ConvSpec> convolution() const {
    for (const auto& [pass, kind, x, w, y] :
         {std::tuple{ConvPass::kForward, "CONVOLUTION_FORWARD", "X", "W", "Y"},
          {ConvPass::kDataGradient, "CONVOLUTION_BACKWARD_DATA", "dX", "W", "dY"},
          {ConvPass::kFilterGradient, "CONVOLUTION_BACKWARD_FILTER", "X", "dW", "dY"}}) {
      const std::vector<json> found = nodes_of(kind);
      if (found.size() != 1) continue;
      const std::vector<json> sums = nodes_of("POINTWISE", "CUDNN_POINTWISE_ADD");
      const bool bias = sums.size() == 1 && of(sums[0], "B").extents != of(sums[0], "Y").extents;
      if (nodes_.size() != (bias ? 2 : 1)) break;
      const json& node = found[0];
      return ConvSpec{.geometry = geometry_of(node, of(node, x), of(node, w), of(node, y)),
                      .pass = pass,
                      .element = of(node, x).element(),
                      .bias = bias};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<AttentionSpec> attention(bool backward) const {
    if (!nodes_of("RNG").empty() || !nodes_of("PAGED_CACHE_LOAD").empty()) return std::nullopt;
    const auto whole = nodes_of(backward ? "SDPA_BWD" : "SDPA_FWD");
    // Otherwise it is spelt out, and starts with the product of the queries and the keys.
    const std::optional<json> scores = whole.empty() ? find_scores() : std::optional(whole[0]);
    if (!scores) return std::nullopt;
    const Tensor& q = of(*scores, whole.empty() ? "matA" : "Q");
    const Tensor& k = of(*scores, whole.empty() ? "matB" : "K");
    AttentionSpec spec{backward ? AttentionPass::kBackward : AttentionPass::kInference,
                       q.element(),
                       q.extents.at(0),
                       q.extents.at(1),
                       k.extents.at(1),
                       q.extents.at(2),
                       k.extents.at(whole.empty() ? 3 : 2),
                       q.extents.at(3),
                       !nodes_of("POINTWISE", "CUDNN_POINTWISE_CMP_GE").empty(),
                       q.channels_last().value_or(false) && q.extents[2] > 1};
    for (const auto& [name, tensor] : tensors_) {
      if (tensor.is_virtual || tensor.extents.size() != 4) continue;
      const std::multiset<int> sides{tensor.extents[2], tensor.extents[3]};
      const bool is_operand = sides == std::multiset{spec.length, spec.head_size} ||
                              sides == std::multiset{spec.kv_length, spec.head_size};
      // A bias on the scores, or values of another size than the keys.
      if (!is_operand && tensor.extents[3] > 1) return std::nullopt;
      if (!backward && tensor.type == "CUDNN_DATA_FLOAT" &&
          tensor.extents == std::vector{spec.batch, spec.heads, spec.length, 1})
        spec.pass = AttentionPass::kForward;
    }
    return spec;
  }

 private:
  [[nodiscard]] const Tensor& of(const json& node, const char* role) const {
    return tensors_.at(node.at(role));
  }

  [[nodiscard]] std::vector<json> nodes_of(const std::string& kind,
                                           const std::string& mode = "") const {
    std::vector<json> found;
    std::ranges::copy_if(nodes_, std::back_inserter(found), [&](const json& node) {
      return node.at("operation") == "CUDNN_BACKEND_OPERATION_" + kind + "_DESCRIPTOR" &&
             node.value("pointwiseMode", "") == mode;
    });
    return found;
  }

  // The backward pass has a second such product, of the output's gradient, which it also multiplies
  // with the output.
  [[nodiscard]] std::optional<json> find_scores() const {
    const auto products = nodes_of("POINTWISE", "CUDNN_POINTWISE_MUL");
    for (const json& node : nodes_of("MATMUL")) {
      const auto is_gradient = [&](const json& each) { return each.at("X") == node.at("matA"); };
      if (!of(node, "matA").is_virtual && !of(node, "matB").is_virtual &&
          std::ranges::none_of(products, is_gradient))
        return std::optional<json>(std::in_place, node);
    }
    return std::nullopt;
  }

  static ConvGeometry geometry_of(const json& node, const Tensor& x, const Tensor& w,
                                  const Tensor& y) {
    ConvGeometry g{
        .batch = x.extents.at(0), .channels = x.extents.at(1), .filters = w.extents.at(0)};
    g.groups = g.channels / std::max(w.extents.at(1), 1);
    g.channels_last = x.channels_last().value_or(y.channels_last().value_or(false));
    const size_t dims = node.at("pad").size();
    const std::array extents{&g.depth, &g.height, &g.width};
    for (size_t i = 0; i < dims; ++i) {
      *extents.at(3 - dims + i) = {x.extents.at(2 + i), w.extents.at(2 + i), node["pad"][i],
                                   node.at("stride").at(i), node.at("dilation").at(i)};
    }
    return g;
  }

  std::vector<json> nodes_;
  std::map<std::string, Tensor> tensors_;
};

}  // namespace

std::variant<std::monostate, ConvSpec, AttentionSpec> call_of_plan(std::string_view text) {
  try {
    const json operations = json::parse(text).at("operationGraph");
    const Graph graph(operations);
    if (const auto conv = graph.convolution();
        conv && conv->geometry.groups > 0 && why_impossible(*conv).empty())
      return *conv;
    const std::string mode = operations.at("finalizeMode");
    if (mode.find("SDPA") == std::string::npos) return {};
    const auto attention = graph.attention(mode.find("BWD") != std::string::npos);
    if (attention && size_of(attention->element) == 2) return *attention;
    return {};
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace warpwatch::trace
