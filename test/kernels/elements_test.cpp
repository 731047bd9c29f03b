#include <rapidcheck.h>

#include <bit>

#include "fixtures/problems/gemm.h"
#include "fixtures/verification/host_random.h"
#include "kernels/signal/signal.h"
#include "test/conv_reference.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

struct HostGemm {
  std::vector<float> a, b, c;
  GemmView<float> view;

  explicit HostGemm(const GemmShape& shape)
      : a(random_values<float>(shape.a_size() * shape.batch, 1)),
        b(random_values<float>(shape.b_size() * shape.batch, 2)),
        c(shape.c_size() * shape.batch, NAN),
        view{shape, a.data(), b.data(), c.data()} {}

  // One past each end, as the threads of a partly filled block are.
  void run_naive() const {
    for (int problem = 0; problem <= view.batch; ++problem) {
      for (int column = 0; column <= view.n; ++column) {
        for (int row = 0; row <= view.m; ++row) naive_gemm_element(view, row, column, problem);
      }
    }
  }
};

TEST(NaiveGemm, AKnownProduct) {
  HostGemm gemm({2, 1, 2, 1});
  std::ranges::copy(std::array{1.F, 2.F, 3.F, 4.F}, gemm.a.begin());
  std::ranges::copy(std::array{10.F, 100.F}, gemm.b.begin());
  gemm.run_naive();
  EXPECT_THAT(gemm.c, ElementsAre(310, 420));
}

TEST(NaiveGemm, AndEigenMatchTheDefinition) {
  EXPECT_TRUE(rc::check([] {
    const auto size = rc::gen::inRange(1, 20);
    HostGemm gemm({*size, *size, *size, *rc::gen::inRange(1, 4)});
    gemm.run_naive();
    verify_host_gemm(gemm.view);
    std::ranges::fill(gemm.c, NAN);
    host_gemm(gemm.view);
    verify_host_gemm(gemm.view);
  }));
}

TEST(GemmTolerance, CatchesOneWrongOrUnwrittenElement) {
  for (const float error : {1e-3F, NAN}) {
    HostGemm gemm({150, 2, 256, 3});
    gemm.run_naive();
    gemm.c[777] += error;
    EXPECT_THAT([&] { verify_host_gemm(gemm.view); }, fails_with<WrongResult>("element 777"));
  }
}

TEST(GemmTolerance, CatchesTf32) {
  HostGemm gemm({20, 20, 256, 1});
  const std::vector<float> exact = gemm.a;
  for (float& value : gemm.a)
    value = std::bit_cast<float>((std::bit_cast<uint32_t>(value) + 0x1000) & ~0x1FFFU);
  gemm.run_naive();
  std::ranges::copy(exact, gemm.a.begin());
  EXPECT_THROW(verify_host_gemm(gemm.view), WrongResult);
}

TEST(NaiveConv, MatchesTheDefinition) {
  EXPECT_TRUE(rc::check([] {
    const auto few = rc::gen::inRange(1, 4);
    const auto side = rc::gen::inRange(5, 12);
    const ConvShape shape{*few, *few, *side, *side, *few, *rc::gen::inRange(1, 6), *few - 1, *few};
    const auto input = random_values<float>(
        size_t{1} * shape.batch * shape.channels * shape.height * shape.width, 1);
    const auto weights = random_values<float>(
        size_t{1} * shape.filters * shape.channels * shape.filter_size * shape.filter_size, 2);
    const std::vector<double> expected = reference_conv(shape, input, weights);
    std::vector<float> output(expected.size(), NAN);
    for (int i = 0; i < std::ssize(output); ++i) {
      naive_conv_element({shape, input.data(), weights.data(), output.data()}, i);
      RC_ASSERT(std::abs(output[i] - expected[i]) < 1e-5);
    }
  }));
}

TEST(Signal, OnlyTheBinsThatMustBeRealLoseTheirImaginaryPart) {
  EXPECT_EQ(swapped_bin({8, 16}, 0, 8).y, 0);
  EXPECT_EQ(swapped_bin({8, 16}, 4, 8).y, 0);
  EXPECT_EQ(swapped_bin({8, 16}, 3, 8).y, 1);
  EXPECT_EQ(swapped_bin({8, 16}, 3, 8).x, 2);
  EXPECT_FLOAT_EQ(swapped_bin({9, 0}, 4, 9).y, 1);
}

}  // namespace
}  // namespace warpwatch::test
