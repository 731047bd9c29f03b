// The plans of the tuned kernels, which need no card.
#include <rapidcheck.h>

#include <random>

#include "kernels/conv/layout.h"
#include "kernels/gemm/layout.h"
#include "test/kernels/shapes.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

constexpr CardLimits kT4{40, 64 << 10};

GemmPlan plan_on_h100(const GemmShape& shape, int size) {
  return choose_gemm_plan(shape, size, kH100, costs_for(90)).value_or(GemmPlan());
}

void expect_within(const Launch& launch, const CardLimits& card) {
  EXPECT_LE(launch.threads(), 1024);
  EXPECT_LE(launch.block.z, 64);
  EXPECT_LE(launch.shared_bytes, card.shared_bytes);
  EXPECT_THAT(launch.grid.x, AllOf(::testing::Gt(0), ::testing::Le(INT32_MAX)));
  EXPECT_THAT(launch.grid.y, AllOf(::testing::Gt(0), ::testing::Le(65'535)));
}

// At any alignment a column's pieces reach its end, and stay clear of the next column's.
void expect_whole_columns(const StagedColumns& staged, int count, int bytes, int size,
                          int threads) {
  EXPECT_LE(int64_t{count} * staged.stride + int64_t{3} * staged.global_step, UINT32_MAX);
  EXPECT_THAT(staged.copiers, AllOf(::testing::Gt(0), ::testing::Le(threads)));
  EXPECT_EQ(staged.pitch % kWidestAccess, staged.stride % kWidestAccess);
  if (staged.packed) return;
  EXPECT_GE(staged.pieces.value() * kWidestAccess, bytes + kWidestAccess - size);
  EXPECT_LE(staged.pieces.value(), staged.pitch / kWidestAccess);
}

void expect_sound(const GemmShape& shape, const GemmPlan& plan, int size, const CardLimits& card) {
  const Launch launch = launch_of(shape, plan, size);
  expect_within(launch, card);
  EXPECT_LE(workspace_bytes(plan, launch, size), kTunedGemmWorkspaceBytes);
  EXPECT_TRUE(launch.grid.y == 1 || launch.grid.x <= kMostSplitTiles);
  EXPECT_TRUE(std::isfinite(gemm_cost(shape, plan, size, card, costs_for(90))));
  if (plan.form.kernel != GemmKernel::kTiled) return;
  const TiledLayout layout = lay_out_tiled(shape, plan, size, false).layout;
  expect_whole_columns(layout.a, layout.depth, layout.rows.value() * size, size, launch.threads());
  expect_whole_columns(layout.b, layout.columns, std::min(layout.depth, shape.k) * size, size,
                       launch.threads());
}

TEST(Divisor, DividesExactly) {
  EXPECT_TRUE(rc::check([] {
    const int value =
        std::max(1, *rc::gen::resize(100, rc::gen::positive<int>()) >> *rc::gen::inRange(0, 31));
    const int any = *rc::gen::resize(100, rc::gen::nonNegative<int>());
    const int multiple = INT32_MAX / value * value;
    for (const int dividend : {0, value - 1, value, any, multiple - 1, multiple, INT32_MAX}) {
      const auto [quotient, remainder] = Divisor(value).divide(dividend);
      RC_ASSERT(quotient == dividend / value);
      RC_ASSERT(remainder == dividend % value);
    }
  }));
}

TEST(GemmPlans, ExistOverTheWholeRangeAndFitTheCard) {
  constexpr int kMost = 1 << 24;
  std::vector<GemmShape> shapes{{1, 1, 1, INT32_MAX}, {1, 1, kMost, 1},   {kMost, 64, 1, 1},
                                {1, 64, kMost, 4},    {kMost, 1, 500, 1}, {150, 32, 256, 10'000},
                                {33, 1, 1, 1 << 27}};
  std::mt19937 engine(3);
  while (shapes.size() < 60) {
    const GemmShape shape{log_uniform(engine, kMost), log_uniform(engine, 64),
                          log_uniform(engine, kMost), log_uniform(engine, 1e7)};
    if (static_cast<double>(shape.a_size() + shape.b_size() + shape.c_size()) * shape.batch < 3e10)
      shapes.push_back(shape);
  }
  for (size_t i = 0; i < 4 * shapes.size() && !HasFailure(); ++i) {
    const GemmShape& shape = shapes[i / 4];
    const int size = i % 2 == 0 ? 4 : 8;
    const CardLimits& card = i % 4 < 2 ? kH100 : kT4;
    SCOPED_TRACE(
        ::testing::PrintToString(std::array{shape.m, shape.n, shape.k, shape.batch, size}));
    const auto plans = gemm_plans(shape, size, card);
    EXPECT_FALSE(plans.empty());
    for (const GemmPlan& plan : plans) expect_sound(shape, plan, size, card);
    EXPECT_EQ(std::ranges::count(plans, choose_gemm_plan(shape, size, card, costs_for(90))), 1);
  }
}

TEST(GemmPlans, TheChoiceCostsLittleMoreThanTheCheapestOfAll) {
  constexpr int kShapes = 200;
  std::mt19937 engine(6);
  double excess = 0;
  for (int i = 0; i < kShapes; ++i) {
    const GemmShape shape{log_uniform(engine, 4096), log_uniform(engine, 64),
                          log_uniform(engine, 16'384), log_uniform(engine, 300)};
    const int size = i % 2 == 0 ? 4 : 8;
    const auto cost = [&](const std::optional<GemmPlan>& plan) {
      return gemm_cost(shape, plan.value_or(GemmPlan()), size, kH100, costs_for(90));
    };
    excess += cost(choose_gemm_plan(shape, size, kH100, costs_for(90))) /
                  cost(cheapest(gemm_plans(shape, size, kH100), cost)) -
              1;
  }
  EXPECT_LT(excess / kShapes, 0.002);
}

TEST(GemmPlans, SpreadFewOutputsOverTheCardAndLeaveManyWhole) {
  const auto chosen = [](const GemmShape& shape) {
    return launch_of(shape, plan_on_h100(shape, 4), 4);
  };
  EXPECT_GE(chosen({1, 1, 1 << 24, 1}).grid.y, kH100.multiprocessors);
  EXPECT_GE(chosen({143, 5, 16'283, 1}).blocks(), kH100.multiprocessors / 2);
  EXPECT_EQ(chosen({150, 2, 256, 10'000}).grid.y, 1);
}

// On an H200, 16 outputs to a thread take 1.8 times as long as the best plan, and 8 about as long.
TEST(GemmPlans, GiveAThreadFewerOutputsIfItsStoresWouldScatter) {
  EXPECT_THAT(plan_on_h100({3, 38, 1, 41'697}, 8).form.sums(), testing::AnyOf(4, 8));
  EXPECT_THAT(plan_on_h100({3, 20, 2, 23'636}, 4).form.sums(), testing::AnyOf(4, 8));
}

TEST(ConvPlans, ExistOverTheWholeRangeAndFitTheCard) {
  constexpr int kMost = 1 << 20;
  std::vector<ConvShape> shapes{{1, 1, 3, 3, 1, 3},         {1, 100'000, 7, 7, 1, 7},
                                {1, 1, kMost, 1, 2, 3, 1},  {1, 1, 7, kMost, 2, 7, 0, 2},
                                {1, 1, 8, 8, 1'000'000, 5}, {100'000'000, 1, 3, 3, 1, 3}};
  std::mt19937 engine(4);
  for (int i = 0; i < 60; ++i) {
    shapes.push_back({log_uniform(engine, 256), log_uniform(engine, 512),
                      6 + log_uniform(engine, 2000), 6 + log_uniform(engine, 2000),
                      log_uniform(engine, 512), 3 + 2 * (i % 3), i % 5, 1 + i % 2});
  }
  for (size_t i = 0; i < 2 * shapes.size() && !HasFailure(); ++i) {
    SCOPED_TRACE(i / 2);
    const CardLimits& card = i % 2 == 0 ? kH100 : kT4;
    const auto plans = conv_plans(shapes[i / 2], card);
    EXPECT_FALSE(plans.empty());
    for (const ConvPlan& plan : plans) {
      expect_within(lay_out(shapes[i / 2], plan).launch, card);
      EXPECT_TRUE(std::isfinite(conv_cost(shapes[i / 2], plan, card, costs_for(90))));
    }
  }
}

TEST(TunedKernels, RefuseWhatIsOutsideTheirRangeBeforeTheyLookForACard) {
  for (const GemmShape& shape : {GemmShape{0, 1, 1, 1}, {1, 65, 1, 1}, {1, 1, -1, 1}, {1, 1, 1, 0}})
    EXPECT_EQ(launch_tuned_gemm(GemmView<float>{shape}, 1, nullptr), cudaErrorNotSupported);
  for (const ConvShape& shape : {ConvShape{1, 1, 9, 9, 1, 4},
                                 {1, 1, 2, 9, 1, 3},
                                 {1, 0, 9, 9, 1, 3},
                                 {1, 1, 9, 9, 1, 3, 0, 0},
                                 {1, 1, 9, 9, 1, 3, -1}})
    EXPECT_EQ(launch_tuned_conv({shape}, 1, nullptr), cudaErrorNotSupported);
}

}  // namespace
}  // namespace warpwatch::test
