// From a call to a benchmark's name.
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "schema/call_names.h"
#include "support/files.h"
#include "support/text.h"
#include "test/program.h"
#include "trace/cudnn_plans.h"

namespace warpwatch::test {
namespace {

using nlohmann::json;

json tensor(const char* name, const std::vector<int>& extents, const std::vector<int>& strides,
            const char* type = "CUDNN_DATA_BFLOAT16") {
  return {{"name", name},
          {"dim", extents},
          {"stride", strides},
          {"dataType", type},
          {"isVirtual", false}};
}

json node(const std::string& kind, json fields) {
  fields["operation"] = "CUDNN_BACKEND_OPERATION_" + kind + "_DESCRIPTOR";
  return fields;
}

std::string name_in(const char* mode, const std::vector<json>& tensors,
                    const std::vector<json>& nodes, size_t version = 91900) {
  const json graph{{"finalizeMode", mode}, {"tensors", tensors}, {"nodes", nodes}};
  const auto call = trace::call_of_plan(json{{"operationGraph", graph}}.dump(), version);
  if (const auto* conv = std::get_if<ConvSpec>(&call)) return format_name(name_of(*conv));
  const auto* attention = std::get_if<AttentionSpec>(&call);
  return attention == nullptr ? "" : format_name(name_of(*attention));
}

TEST(CudnnPlans, AConvolutionHasItsGroupsLayoutAndDimensions) {
  const std::vector tensors{tensor("x", {2, 6, 1, 50}, {300, 1, 300, 6}),
                            tensor("w", {4, 3, 1, 5}, {15, 1, 15, 3}),
                            tensor("y", {2, 4, 1, 23}, {92, 1, 92, 4})};
  const json gradient = node("CONVOLUTION_BACKWARD_DATA", {{"dX", "x"},
                                                           {"W", "w"},
                                                           {"dY", "y"},
                                                           {"pad", {0, 0}},
                                                           {"stride", {1, 2}},
                                                           {"dilation", {1, 1}}});
  EXPECT_EQ(name_in("CONV_BWD_DATA", tensors, {gradient}),
            "ConvLayer/cudnn/pass:data_grad/type:bf16/layout:nhwc/batch:2/channels:6/size:50/"
            "filters:4/filter_size:5/stride:2/padding:0/groups:2/dims:1");
  EXPECT_EQ(name_in("FUSION", tensors,
                    {gradient, node("POINTWISE", {{"pointwiseMode", "CUDNN_POINTWISE_RELU_BWD"}})}),
            "");
  EXPECT_EQ(trace::call_of_plan("{", 91900).index(), 0);
  for (const json& change :
       {json{{"pad", {0, 1}}}, json{{"beta", 1.0}}, json{{"mode", "CUDNN_CONVOLUTION"}}}) {
    json other = gradient;
    other.update(change);
    EXPECT_EQ(name_in("CONV_BWD_DATA", tensors, {other}), "") << change;
  }
}

json pointwise(const std::string& mode, const char* x = "", const char* b = "",
               const char* y = "") {
  return node("POINTWISE",
              {{"pointwiseMode", "CUDNN_POINTWISE_" + mode}, {"X", x}, {"B", b}, {"Y", y}});
}

class CudnnAttention : public ::testing::Test {
 protected:
  std::vector<json> tensors_{tensor("q", {2, 4, 100, 64}, {25600, 64, 256, 1}),
                             tensor("k", {2, 2, 30, 64}, {3840, 64, 128, 1}),
                             tensor("kt", {2, 2, 64, 30}, {3840, 64, 1, 128})};
  const std::vector<json> whole_{node("SDPA_FWD", {{"Q", "q"}, {"K", "k"}})};
  const std::vector<json> causal_{node("MATMUL", {{"matA", "q"}, {"matB", "kt"}}),
                                  pointwise("GEN_INDEX", "scores", "", "row"),
                                  pointwise("GEN_INDEX", "scores", "", "column"),
                                  pointwise("CMP_GE", "row", "column"),
                                  pointwise("BINARY_SELECT"),
                                  pointwise("EXP")};
};

TEST_F(CudnnAttention, IsReadWholeOrSpeltOut) {
  const std::string shape =
      "/type:bf16/batch:2/heads:4/kv_heads:2/length:100/kv_length:30/head_size:64";
  EXPECT_EQ(name_in("SDPA_FWD", tensors_, whole_),
            "Attention/cudnn/pass:inference" + shape + "/layout:bshd");
  tensors_.push_back(tensor("stats", {2, 4, 100, 1}, {400, 100, 1, 1}, "CUDNN_DATA_FLOAT"));
  EXPECT_EQ(name_in("SDPA_FWD", tensors_, causal_),
            "Attention/cudnn/pass:forward" + shape + "/mask:causal/layout:bshd");
}

TEST_F(CudnnAttention, IsNotDescribedWithAnOperationThatNoBenchmarkHas) {
  for (const json& more : {pointwise("CMP_GT"), pointwise("CMP_LT"), pointwise("TANH_FWD"),
                           pointwise("CMP_GE"), pointwise("EXP"), node("RNG", {}),
                           node("PAGED_CACHE_LOAD", {}), node("DIAGONAL_BAND_MASK", {})}) {
    for (std::vector<json> nodes : {whole_, causal_}) {
      nodes.push_back(more);
      EXPECT_EQ(name_in("SDPA_FWD", tensors_, nodes), "") << more;
    }
  }
  std::vector<json> with_offset = causal_;
  with_offset[3]["X"] = "shifted";
  with_offset.push_back(pointwise("ADD", "row", "offset", "shifted"));
  EXPECT_EQ(name_in("SDPA_FWD", tensors_, with_offset), "");
  EXPECT_EQ(name_in("SDPA_FWD", tensors_, whole_, 92100), "");
}

TEST_F(CudnnAttention, IsNotDescribedWithABiasLengthsOrRaggedTensors) {
  json ragged = tensor("v", {2, 2, 30, 64}, {3840, 64, 128, 1});
  ragged["isRagged"] = true;
  for (const json& more :
       {tensor("bias", {1, 1, 100, 30}, {3000, 3000, 30, 1}),
        tensor("lengths", {2, 1, 1, 1}, {1, 1, 1, 1}, "CUDNN_DATA_INT32"), ragged}) {
    std::vector<json> tensors = tensors_;
    tensors.push_back(more);
    EXPECT_EQ(name_in("SDPA_FWD", tensors, whole_), "") << more;
    EXPECT_EQ(name_in("SDPA_FWD", tensors, causal_), "") << more;
  }
}

// Or a trace's rows would not be those of its replay.
TEST(CallNames, AreWhatBenchCallsThem) {
  std::mt19937 engine(16);
  const auto up_to = [&](int most) { return static_cast<int>(engine() % most) + 1; };
  const auto either = [&] { return up_to(2) == 1; };
  const bool has_cudnn =
      run({{built("bench"), "--benchmark_list_tests"}}).output.find("ConvLayer") !=
      std::string::npos;
  std::set<std::string> names;
  const auto add = [&](const auto& spec, auto... variant) {
    if (why_impossible(spec).empty())
      names.insert(format_name(name_of(spec, variant...)) + "/manual_time");
  };
  const auto extent = [&] {
    return either() ? ConvExtent{up_to(9), up_to(3), up_to(2) - 1, up_to(2), up_to(2)}
                    : ConvExtent();
  };
  const auto matrix = [&](int ways) {
    return MatrixSpec{Transpose(up_to(ways) - 1), up_to(3) + 1, up_to(12)};
  };
  for (int i = 0; i < 200; ++i) {
    add(MatmulSpec{up_to(3), up_to(3), up_to(3), up_to(2), Element(up_to(6) - 1),
                   Element(up_to(7) - 1), false, false, matrix(2), matrix(2), matrix(1),
                   either() ? 8 : 256, up_to(2) - 1, either(), Activation(up_to(3) - 1)},
        "cublaslt");
    add(FftSpec{FftKind(up_to(3) - 1),
                2,
                {1, 1 + up_to(2), 1 + up_to(2)},
                up_to(3),
                Element(up_to(2) - 1),
                {up_to(3), up_to(30) - 1},
                {up_to(3)}});
    if (!has_cudnn) continue;
    add(ConvSpec{{1, 4, 2, extent(), extent(), extent(), up_to(2), false, either()},
                 ConvPass(up_to(3) - 1),
                 Element(up_to(4) - 1),
                 false,
                 either(),
                 either()});
    add(AttentionSpec{AttentionPass(up_to(3) - 1), Element::kFp16, 1, 2, up_to(2), up_to(2),
                      up_to(2), 8, either(), either()});
  }
  std::string text;
  for (const std::string& name : names) text += name + '\n';
  const TemporaryFolder folder;
  replace_file(folder.path() / "cases", text);
  const Ran ran =
      run({{built("bench"), "--benchmark_list_tests", "--cases", folder.path() / "cases"}});
  const auto listed = split(trim(ran.output), '\n');
  EXPECT_EQ(std::set(listed.begin(), listed.end()), names) << ran.errors;
}

}  // namespace
}  // namespace warpwatch::test
