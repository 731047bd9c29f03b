#include "harness/clocks/placements.h"

#include "test/program.h"

namespace warpwatch::test {
namespace {

TEST(Placements, OnlySmallOperandsAreCopiedAndOnlyWhileThereIsRoom) {
  int room = 5;
  const auto another = [&] {
    if (room-- <= 0) throw OutOfMemory("device", 1, 0);
    return Job{};
  };
  EXPECT_EQ(place({.bytes = 1e9}, another, 4).size(), 1);
  EXPECT_EQ(place({}, another, 4).size(), 1);
  EXPECT_EQ(place({.bytes = 1e6}, another, 4).size(), 4);
  EXPECT_EQ(place({.bytes = 1e6}, another, 4).size(), 3);
}

TEST(Placements, TheirMeanIsAsPreciseAsWasAsked) {
  const SamplingRule each = share_of({.precision = 0.005, .budget_seconds = 0.04}, 4);
  EXPECT_DOUBLE_EQ(each.budget_seconds, 0.01);
  std::vector<Estimate> four(
      4, {.median = 40, .precision = each.precision, .samples = 10, .stop = Stop::kPrecision});
  EXPECT_NEAR(mean_over(four).precision, 0.005, 1e-12);
  EXPECT_EQ(mean_over(four).stop, Stop::kPrecision);
  four[2] = {.median = 48, .samples = 3, .stop = Stop::kBudget};
  EXPECT_EQ(mean_over(four).median, 42);
  EXPECT_EQ(mean_over(four).samples, 33);
  EXPECT_EQ(mean_over(four).stop, Stop::kBudget);
}

}  // namespace
}  // namespace warpwatch::test
