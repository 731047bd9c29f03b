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
                    const std::vector<json>& nodes) {
  const json graph{{"finalizeMode", mode}, {"tensors", tensors}, {"nodes", nodes}};
  const auto call = trace::call_of_plan(json{{"operationGraph", graph}}.dump());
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
  EXPECT_EQ(trace::call_of_plan("{").index(), 0);
}

TEST(CudnnPlans, AttentionIsReadWholeOrSpeltOutButNotWithABias) {
  std::vector tensors{tensor("q", {2, 4, 100, 64}, {25600, 64, 256, 1}),
                      tensor("k", {2, 2, 30, 64}, {3840, 64, 128, 1}),
                      tensor("kt", {2, 2, 64, 30}, {3840, 64, 1, 128})};
  const std::string shape =
      "/type:bf16/batch:2/heads:4/kv_heads:2/length:100/kv_length:30/head_size:64";
  EXPECT_EQ(name_in("SDPA_FWD", tensors, {node("SDPA_FWD", {{"Q", "q"}, {"K", "k"}})}),
            "Attention/cudnn/pass:inference" + shape + "/layout:bshd");
  const std::vector spelt_out{node("MATMUL", {{"matA", "q"}, {"matB", "kt"}}),
                              node("POINTWISE", {{"pointwiseMode", "CUDNN_POINTWISE_CMP_GE"}})};
  tensors.push_back(tensor("stats", {2, 4, 100, 1}, {400, 100, 1, 1}, "CUDNN_DATA_FLOAT"));
  EXPECT_EQ(name_in("SDPA_FWD", tensors, spelt_out),
            "Attention/cudnn/pass:forward" + shape + "/mask:causal/layout:bshd");
  tensors.push_back(tensor("bias", {1, 1, 100, 30}, {3000, 3000, 30, 1}));
  EXPECT_EQ(name_in("SDPA_FWD", tensors, spelt_out), "");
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
