#include "trace/cudnn_plans.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>
#include <set>

namespace warpwatch::trace {
namespace {

using nlohmann::json;

// From here on, attention as a single node can have a mask that its JSON need not show.
constexpr size_t kFirstWithHiddenMasks = 92100;

struct Tensor {
  std::vector<int> extents;
  std::vector<int64_t> strides;
  std::string type;
  bool is_virtual, is_ragged;

  [[nodiscard]] Element element() const {
    const std::map<std::string, Element> elements{{"CUDNN_DATA_DOUBLE", Element::kFp64},
                                                  {"CUDNN_DATA_FLOAT", Element::kFp32},
                                                  {"CUDNN_DATA_HALF", Element::kFp16},
                                                  {"CUDNN_DATA_BFLOAT16", Element::kBf16}};
    return elements.at(type);
  }

  [[nodiscard]] int64_t count() const {
    return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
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
                                     tensor.at("isVirtual"), tensor.value("isRagged", false)};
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
      const json& node = found[0];
      const Tensor& output = of(node, y);
      const bool bias = sums.size() == 1 && of(sums[0], "B").count() == output.extents.at(1) &&
                        of(sums[0], "B").extents.at(1) == output.extents[1];
      const ConvSpec spec{.geometry = geometry_of(node, of(node, x), of(node, w), output),
                          .pass = pass,
                          .element = of(node, x).element(),
                          .bias = bias};
      const auto is_of_its_type = [&](const auto& each) {
        return each.second.is_virtual || each.second.type == of(node, x).type;
      };
      if (nodes_.size() != (bias ? 2 : 1) || !std::ranges::all_of(tensors_, is_of_its_type) ||
          !is_plain(node, spec.geometry, output))
        break;
      return spec;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<AttentionSpec> attention(bool backward, size_t version) const {
    const auto whole = nodes_of(backward ? "SDPA_BWD" : "SDPA_FWD");
    const bool is_known = whole.empty() ? has_only_softmax_and_causal_mask(backward)
                                        : nodes_.size() == 1 && version < kFirstWithHiddenMasks;
    if (!is_known) return std::nullopt;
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
      if (tensor.is_virtual) continue;
      // Lengths, offsets, bounds, pages and seeds are all integers.
      if (tensor.is_ragged || tensor.type.find("INT") != std::string::npos) return std::nullopt;
      if (tensor.extents.size() != 4) continue;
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

  // A window, padding, dropout and a cap on the scores each need some other operation.
  [[nodiscard]] bool has_only_softmax_and_causal_mask(bool backward) const {
    const auto count = [&](const char* mode) {
      return nodes_of("POINTWISE", std::string("CUDNN_POINTWISE_") + mode).size();
    };
    const std::vector<json> comparisons = nodes_of("POINTWISE", "CUDNN_POINTWISE_CMP_GE");
    const std::vector<json> indices = nodes_of("POINTWISE", "CUDNN_POINTWISE_GEN_INDEX");
    const auto is_index = [&](const json& name) {
      return std::ranges::any_of(indices, [&](const json& each) { return each.at("Y") == name; });
    };
    const size_t masks = comparisons.size();
    // With an offset, a sum comes between an index and the comparison.
    if (masks > 1 || indices.size() != 2 * masks || count("BINARY_SELECT") != masks ||
        (masks == 1 && !(is_index(comparisons[0].at("X")) && is_index(comparisons[0].at("B")))))
      return false;
    // The forward pass has one sum, for the softmax's statistics. Another is a bias or a sink.
    if (count("ADD") > (backward ? 0 : 1) || count("EXP") > 1) return false;
    size_t known = 4 * masks;
    for (const char* kind : {"MATMUL", "REDUCTION", "RESHAPE"}) known += nodes_of(kind).size();
    for (const char* mode : {"MUL", "SUB", "EXP", "DIV", "LOG", "ADD", "IDENTITY"})
      known += count(mode);
    return known == nodes_.size();
  }

  // Not with more padding on one side, flipped filters, or a sum onto the old output.
  static bool is_plain(const json& node, const ConvGeometry& g, const Tensor& output) {
    const auto is_unusual = [](const auto& field) {
      return field.value() == "CUDNN_CONVOLUTION" ||
             (field.key() == "beta" && field.value().is_number() && field.value() != 0);
    };
    for (const auto& field : node.items()) {
      if (is_unusual(field)) return false;
    }
    if (std::min({g.depth.stride, g.height.stride, g.width.stride}) < 1) return false;
    return output.count() ==
           int64_t{g.batch} * g.filters * g.depth.out() * g.height.out() * g.width.out();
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

std::variant<std::monostate, ConvSpec, AttentionSpec> call_of_plan(std::string_view text,
                                                                   size_t version) {
  try {
    const json operations = json::parse(text).at("operationGraph");
    const Graph graph(operations);
    if (const auto conv = graph.convolution();
        conv && conv->geometry.groups > 0 && why_impossible(*conv).empty())
      return *conv;
    const std::string mode = operations.at("finalizeMode");
    if (mode.find("SDPA") == std::string::npos) return {};
    const auto attention = graph.attention(mode.find("BWD") != std::string::npos, version);
    if (attention && size_of(attention->element) == 2) return *attention;
    return {};
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace warpwatch::trace
