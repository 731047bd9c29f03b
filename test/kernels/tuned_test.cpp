// Every form of the tuned kernels, in plans drawn at random, whichever the cost would choose.
#include <fmt/format.h>

#include <random>
#include <set>

#include "fixtures/problems/gemm.h"
#include "fixtures/verification/host_random.h"
#include "fixtures/verification/verification.h"
#include "kernels/conv/plan.h"
#include "kernels/gemm/layout.h"
#include "test/conv_reference.h"
#include "test/gpu_test.h"
#include "warpwatch/verify.h"

namespace warpwatch::test {
namespace {

// Values between NaNs, which spoil any sum that they get into, and show a stray write. With no
// margin after it, the sanitizer sees a read past its end.
template <class T>
class Fenced {
 public:
  Fenced(std::vector<T> values, int before, int after) : count_(values.size()), before_(before) {
    values.insert(values.begin(), before, NAN);
    values.insert(values.end(), after, NAN);
    buffer_ = DeviceBuffer<T>(values);
  }

  [[nodiscard]] T* data() const { return buffer_.data() + before_; }
  void poison() const { buffer_.poison(); }

  [[nodiscard]] std::vector<T> read() const {
    const std::vector<T> all = buffer_.to_host();
    const auto is_nan = [](T value) { return std::isnan(value); };
    const auto first = all.begin() + before_;
    EXPECT_TRUE(std::all_of(all.begin(), first, is_nan));
    EXPECT_TRUE(std::all_of(first + count_, all.end(), is_nan));
    return {first, first + count_};
  }

 private:
  ptrdiff_t count_;
  int before_;
  DeviceBuffer<T> buffer_;
};

class TunedOnGpu : public GpuTest {
 protected:
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }

  CardLimits card() {
    CardLimits limits{};
    WARPWATCH_CHECK(find_limits(gpu().card().multiprocessors, limits));
    return limits;
  }

  // One plan of each kind that there is.
  template <class Plan, class KindOf>
  std::map<int, Plan> one_of_each(const std::vector<Plan>& plans, const KindOf& kind_of) {
    std::map<int, std::vector<Plan>> by_kind;
    for (const Plan& plan : plans) by_kind[kind_of(plan)].push_back(plan);
    std::map<int, Plan> chosen;
    for (const auto& [kind, all] : by_kind) {
      chosen.emplace(kind, all[engine_() % all.size()]);
      tried_.insert(kind);
    }
    return chosen;
  }

  template <class T>
  void expect_every_form_right(const GemmShape& shape, bool aligned, void* workspace) {
    const auto margin = [&] { return aligned ? 0 : between(0, 40); };
    const auto host_a = random_values<T>(shape.a_size() * shape.batch, 1);
    const auto host_b = random_values<T>(shape.b_size() * shape.batch, 2);
    const Fenced<T> a(host_a, margin(), between(0, 1) * 64);
    const Fenced<T> b(host_b, margin(), between(0, 1) * 64);
    const Fenced<T> c(std::vector<T>(shape.c_size() * shape.batch), margin(), 64);
    const auto kind_of = [](const GemmPlan& plan) {
      const auto form = std::ranges::find(kGemmForms, plan.form) - kGemmForms.begin();
      return static_cast<int>(2 * form) + (plan.parts > 1 ? 1 : 0);
    };
    for (const auto& [kind, plan] : one_of_each(gemm_plans(shape, sizeof(T), card()), kind_of)) {
      SCOPED_TRACE(fmt::format("{}x{}x{} batch {} of {} bytes, kind {}: {} {} {} {} {} {}", shape.m,
                               shape.n, shape.k, shape.batch, sizeof(T), kind, plan.down,
                               plan.across, plan.slices, plan.parts, plan.depth, plan.stages));
      c.poison();
      const GemmView<T> view{shape, a.data(), b.data(), c.data()};
      WARPWATCH_CHECK(launch_gemm_plan(view, plan, gpu().stream(), workspace));
      std::vector<T> result = c.read();
      EXPECT_NO_THROW(verify_host_gemm<T>({shape, host_a.data(), host_b.data(), result.data()}));
    }
  }

  template <class T>
  void expect_every_product_right() {
    // Each split plan finds the counts as the last one left them.
    const DeviceBuffer<std::byte> workspace{std::vector<std::byte>(kTunedGemmWorkspaceBytes)};
    for (int i = 0; i < 48; ++i) {
      const int most_rows = std::array{8, 32, 170, 330}.at(i % 4);
      const int multiple = i % 3 == 0 ? 4 : 1;
      const GemmShape shape{round_up(between(1, most_rows), multiple),
                            between(1, std::array{4, 32, 64}.at(i / 4 % 3)),
                            round_up(between(1, std::array{4, 32, 200, 900}.at(i / 12)), multiple),
                            between(1, most_rows > 32 ? 2 : 9)};
      expect_every_form_right<T>(shape, i % 6 == 0, workspace.data());
    }
    expect_every_form_right<T>({150, 64, 256, 2}, true, workspace.data());
    for (int i = 0; i < 12; ++i)
      expect_every_form_right<T>({149 + i % 2, 1 + i / 2 % 2, between(1, 700), 3}, i < 4,
                                 workspace.data());
    for (int i = 0; i < std::ssize(kGemmForms); ++i) {
      using enum GemmKernel;
      const GemmKernel kernel = kGemmForms.at(i).kernel;
      EXPECT_EQ(tried_.contains(2 * i), (kernel != kSmall || std::is_same_v<T, float>)) << i;
      EXPECT_EQ(tried_.contains(2 * i + 1), kernel == kDirect || kernel == kTiled) << i;
    }
  }

  std::set<int> tried_;

 private:
  std::mt19937 engine_{5};
};

TEST_F(TunedOnGpu, EveryFormOfSgemmIsRight) { expect_every_product_right<float>(); }
TEST_F(TunedOnGpu, EveryFormOfDgemmIsRight) { expect_every_product_right<double>(); }

TEST_F(TunedOnGpu, TheLargestStagesAreRightAtTheHugestStrides) {
  for (const GemmShape& shape : {GemmShape{1 << 24, 9, 40, 1}, {3, 64, 1 << 24, 1}}) {
    std::optional<GemmProblem> problem;
    try {
      problem.emplace(shape, Element::kFp64);
    } catch (const OutOfMemory& reason) {
      GTEST_SKIP() << reason.what();
    }
    const auto reach = [&](const GemmPlan& plan) {
      const int columns = shape.m > shape.k ? plan.depth : plan.form.columns * plan.across;
      return std::tuple(plan.form.kernel == GemmKernel::kTiled, columns, plan.parts);
    };
    const GemmPlan plan = std::ranges::max(gemm_plans(shape, sizeof(double), card()), {}, reach);
    ASSERT_EQ(plan.form.kernel, GemmKernel::kTiled);
    WARPWATCH_CHECK(launch_gemm_plan(problem->view<double>(), plan, gpu().stream(), nullptr));
    EXPECT_NO_THROW(problem->verify()) << shape.m;
  }
}

TEST_F(TunedOnGpu, EveryFormOfConvIsRight) {
  for (int i = 0; i < 36; ++i) {
    const ConvShape shape{between(1, 2),
                          between(1, i < 30 ? 8 : 20),
                          between(7, 40),
                          between(7, 80),
                          std::array{between(1, 5), between(9, 10), between(14, 20)}.at(i / 6 % 3),
                          3 + 2 * (i % 3),
                          between(0, 4),
                          1 + i % 2};
    const int terms = shape.channels * shape.filter_size * shape.filter_size;
    const auto pixels =
        random_values<float>(int64_t{shape.batch} * shape.channels * shape.height * shape.width, 1);
    const auto taps = random_values<float>(int64_t{shape.filters} * terms, 2);
    const auto expected = reference_conv(shape, pixels, taps);
    const Fenced<float> input(pixels, between(0, 3), between(0, 1) * 64);
    const Fenced<float> weights(taps, between(0, 3), between(0, 1) * 64);
    const Fenced<float> output(std::vector<float>(expected.size()), between(0, 3), 64);
    const auto kind_of = [&](const ConvPlan& plan) {
      return static_cast<int>(std::ranges::find(kConvForms, plan.form) - kConvForms.begin()) * 6 +
             i % 6;
    };
    for (const auto& [kind, plan] : one_of_each(conv_plans(shape, card()), kind_of)) {
      SCOPED_TRACE(fmt::format("shape {}, kind {}: {} {} {} {} {}", i, kind, plan.across, plan.down,
                               plan.slices, plan.groups, plan.channels));
      output.poison();
      WARPWATCH_CHECK(launch_conv_plan({shape, input.data(), weights.data(), output.data()}, plan,
                                       gpu().stream()));
      EXPECT_NO_THROW(expect_near(
          output.read(), [&](size_t at) { return expected[at]; },
          sum_tolerance(terms, Element::kFp32).at(0, terms)));
    }
  }
  EXPECT_EQ(tried_.size(), 6 * kConvForms.size());
}

TEST_F(TunedOnGpu, ALaunchWithMuchSharedMemoryWorksAgainAfterAReset) {
  const GemmShape shape{150, 64, 256, 2};
  for (int context = 0; context < 2; ++context) {
    {
      Gpu own(0);
      CardLimits limits{};
      WARPWATCH_CHECK(find_limits(own.card().multiprocessors, limits));
      const auto bytes = [&](const GemmPlan& plan) {
        return launch_of(shape, plan, 4).shared_bytes;
      };
      const GemmPlan plan = std::ranges::max(gemm_plans(shape, 4, limits), {}, bytes);
      ASSERT_GT(bytes(plan), 48 << 10);
      const GemmProblem problem(shape, Element::kFp32);
      for (int call = 0; call < 2; ++call)
        ASSERT_EQ(launch_gemm_plan(problem.view<float>(), plan, own.stream(), nullptr),
                  cudaSuccess);
      EXPECT_EQ(cudaGetLastError(), cudaSuccess);
      problem.verify();
    }
    WARPWATCH_CHECK(cudaDeviceReset());
  }
}

TEST_F(TunedOnGpu, ASplitProductHasTheSameBitsEveryTimeWithAWorkspaceWithoutAndInAGraph) {
  const DeviceBuffer<std::byte> workspace{std::vector<std::byte>(kTunedGemmWorkspaceBytes)};
  for (const GemmShape& shape : {GemmShape{1, 1, 1 << 22, 1}, {35, 39, 11'648, 1}}) {
    ASSERT_GT(choose_gemm_plan(shape, sizeof(float), card(), costs_for(card().architecture))
                  .value_or(GemmPlan())
                  .parts,
              1);
    const GemmProblem problem(shape, Element::kFp32);
    const GemmView<float> view = problem.view<float>();
    const auto enqueue = [&](void* memory) {
      WARPWATCH_CHECK(
          launch_tuned_gemm(view, gpu().card().multiprocessors, gpu().stream(), memory));
    };
    enqueue(workspace.data());
    problem.verify();
    const auto first = download(view.c, shape.c_size());
    const GraphExec graph = instantiate(capture(gpu().stream(), [&] { enqueue(nullptr); }));
    for (int i = 0; i < 12; ++i) {
      problem.reset();
      if (i % 3 == 2) {
        WARPWATCH_CHECK(cudaGraphLaunch(graph.get(), gpu().stream()));
      } else {
        enqueue(i % 3 == 0 ? workspace.data() : nullptr);
      }
      EXPECT_EQ(download(view.c, shape.c_size()), first) << i;
    }
  }
}

}  // namespace
}  // namespace warpwatch::test
