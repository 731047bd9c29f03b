#include "command/explain/sentence.h"
#include "command/rendering/render.h"
#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

using Kernels = std::vector<KernelLaunch>;

constexpr const char* kName = "Conv/cudnn/size:8/manual_time";

KernelLaunch kernel(const std::function<void(KernelLaunch&)>& change = [](KernelLaunch& /*each*/) {
}) {
  KernelLaunch made{.name = "tile",
                    .grid = {8, 1, 1},
                    .block = {256, 1, 1},
                    .registers = 80,
                    .ns = 1e5,
                    .shared_bytes = 4224,
                    .local_bytes = 0,
                    .code_hash = "a"};
  change(made);
  return made;
}

warpwatch::Run side(double time, const Kernels& kernels, const Kernels& transfers = {}) {
  auto run = run_of({{kName, {time, time * 1.001, time * 0.999, time}}});
  for (Process& process : run.processes) {
    process.measurements[0].kernels = kernels;
    process.measurements[0].transfers = transfers;
  }
  return run;
}

std::string cause(const warpwatch::Run& head, const warpwatch::Run& base = side(1e5, {kernel()})) {
  const auto disassemble = [](const warpwatch::Run& /*run*/, const std::string& hash) {
    InstructionMix mix;
    mix.of(Instruction::kAll) = 100;
    mix.of(Instruction::kLoadOfByte, hash == "narrow" ? 1 : 4) = hash == "narrow" ? 8 : 1;
    return mix;
  };
  return without_quotes(find(compare(base, head, {.instructions_of = disassemble}), kName).cause);
}

TEST(Cause, ATraceByShapeIsSummedByNameAgainstAnOlderOne) {
  auto head = side(2e5, {kernel(), kernel([](auto& each) { each.grid[0] = 64; })});
  for (Process& process : head.processes) process.measurements[0].kernels_by_shape = true;
  EXPECT_THAT(cause(head, side(1e5, {kernel([](auto& each) { each.launches = 2; })})),
              ::testing::StartsWith("its code and launch are the same"));
}

TEST(Cause, EachKindOfCommitHasItsSentence) {
  const auto after = [](const std::function<void(KernelLaunch&)>& change) {
    return cause(side(2e5, {kernel(change)}));
  };
  EXPECT_EQ(
      after([](auto& each) { each.code_hash = "b", each.local_bytes = 504, each.registers = 40; }),
      "it now keeps 504 bytes a thread in local memory, and its registers went from 80 to 40");
  EXPECT_EQ(after([](auto& each) { each.code_hash = "narrow"; }),
            "16-byte loads became 2-byte loads");
  EXPECT_EQ(after([](auto& each) { each.code_hash = "b", each.shared_bytes = 4096; }),
            "its code changed, and its shared memory went from 4,224 bytes to 4,096");
  EXPECT_EQ(after([](auto& each) {
              each.code_hash = "b", each.name = "void other<(int)1>(void (*)(int))";
            }),
            "it runs other<(int)1> in place of tile");
  EXPECT_EQ(after([](auto& each) { each.grid[0] = 4; }),
            "its launch went from <<<8x1x1, 256x1x1>>> to <<<4x1x1, 256x1x1>>>");
  EXPECT_THAT(after([](auto& each) { each.name = "renamed"; }),
              HasSubstr("code and launch are the same"));
  EXPECT_EQ(cause(side(2e5, {kernel()}, {{.name = "[memset]", .ns = 25'000, .bytes = 64 << 20}})),
            "there is a new memset of 64.0 MiB, which takes 25.0 us");
}

TEST(Cause, WhatMovedMostTimeComesFirstAndWhatMovedNoneIsLeftOut) {
  const KernelLaunch second = kernel([](auto& each) { each.name = "sum", each.code_hash = "s"; });
  KernelLaunch spilled = second;
  spilled.local_bytes = 8;
  spilled.ns = 1.9e5;
  EXPECT_EQ(cause(side(3e5, {kernel([](auto& each) { each.code_hash = "b"; }), spilled},
                       {{.name = "[memset]", .ns = 1e4}}),
                  side(2e5, {kernel(), second})),
            "in sum, it now keeps 8 bytes a thread in local memory; there is a new memset, which "
            "takes 10.0 us");
}

TEST(Cause, TheSameCodeUnderAnotherNameIsNotMentioned) {
  const Comparison comparison = compare(
      side(1e5, {kernel()}), side(1e5, {kernel([](auto& each) { each.name = "renamed"; })}), {});
  EXPECT_TRUE(comparison.benchmarks[0].is_unremarkable());
}

TEST(Cause, WhatAnOlderRecordingDoesNotListIsNoChange) {
  const KernelLaunch older{"tile", {8, 1, 1}, {256, 1, 1}, 80};
  EXPECT_EQ(cause(side(2e5, {kernel()}, {{.name = "[memset]"}}), side(1e5, {older})), "");
}

TEST(Cause, AnotherKernelSaysWhatAutotuningWinsBack) {
  for (const auto& [tuned, outcome] : std::map<double, std::string>{
           {1e5, "wins the time back"}, {1.5e5, "wins a part"}, {2e5, "does not win"}}) {
    auto head = side(2e5, {kernel([](auto& each) { each.code_hash = "b", each.name = "other"; })});
    head.processes[0].measurements.push_back(
        {.name = "Conv/cudnn_autotuned/size:8/manual_time", .value = tuned});
    EXPECT_THAT(cause(head), HasSubstr("; autotuning " + outcome));
  }
}

TEST(Cause, MarkdownOpensWithItAndMarksWhatDiffersInALongName) {
  const auto named = [](const char* tile) {
    return kernel([&](auto& each) {
      each.code_hash = tile;
      each.name = std::string("sm80_xmma_fprop_implicit_gemm_f32f32_nchw_") + tile +
                  "_stage3_warpsize1x2x1_@all_cudnn";
    });
  };
  auto head = side(2e5, {named("tile64")});
  head.processes[0].context = {{"gpu_name", "H100"}, {"driver_version", "580"}};
  const std::string page = render_markdown(compare(side(1e5, {named("tile32")}), head, {}), {});
  EXPECT_THAT(page,
              HasSubstr("slower\n\nCard: `H100`. Driver: `580`. Threshold: 5%.\n\n- "
                        "`Conv/cudnn/size:8/manual_time` (+100.0%): it runs "
                        "`sm80_xmma_fp...f32f32_nchw_tile64_stage3_warp...1_@all_cudnn` in place"));
  EXPECT_THAT(page, HasSubstr("nchw_`<b>`tile64`</b>`_stage3"));
}

TEST(Cause, TheMixOfInstructionsSaysWhatWentTheWayOfTheTime) {
  const auto with = [](const std::map<Instruction, int>& counts) {
    return kernel([&](auto& each) {
      each.code_hash = std::to_string(counts.size());
      each.instructions.of(Instruction::kAll) = 100;
      for (const auto& [kind, count] : counts) each.instructions.of(kind) = count;
    });
  };
  const KernelLaunch plain = with({{Instruction::kBarrier, 2}});
  const KernelLaunch doubles = with({{Instruction::kFp64, 32}, {Instruction::kAll, 200}});
  EXPECT_EQ(cause(side(2e5, {doubles}), side(1e5, {plain})),
            "double-precision arithmetic has appeared");
  EXPECT_EQ(cause(side(2e5, {plain}), side(1e5, {doubles})), "barriers were added");
  EXPECT_EQ(cause(side(1e5, {plain}), side(2e5, {doubles})),
            "its double-precision arithmetic is gone");
  EXPECT_EQ(cause(side(2e5, {with({{Instruction::kBarrier, 2}, {Instruction::kAll, 500}})}),
                  side(1e5, {plain})),
            "its instructions went from 100 to 500");
}

}  // namespace
}  // namespace warpwatch::test
