#include "schema/calls.h"

#include <rapidcheck.h>

#include <set>

#include "test/program.h"

namespace warpwatch::test {
namespace {

TEST(Strided, WhatDoesNotOverlapHasAPlaceForEachValueWithinItsSpan) {
  EXPECT_TRUE(rc::check([] {
    const auto up_to = [](int64_t most) { return *rc::gen::inRange<int64_t>(1, most + 1); };
    const int64_t width = up_to(4);
    const Strided stored{width, up_to(4), width + up_to(12) - 1, up_to(4), up_to(30) - 1};
    std::set<int64_t> places;
    for (int64_t i = 0; i < stored.count(); ++i) places.insert(stored.offset(i));
    RC_ASSERT(stored.overlaps() || std::ssize(places) == stored.count());
    RC_ASSERT(static_cast<double>(*places.rbegin() + 1) == stored.span());
  }));
}

TEST(Strided, ArraysMayFollowOneAnotherOrTakeTurns) {
  EXPECT_FALSE((Strided{4, 3, 5, 2, 14}.overlaps()));
  EXPECT_TRUE((Strided{4, 3, 5, 2, 13}.overlaps()));
  EXPECT_FALSE((Strided{4, 3, 8, 2, 4}.overlaps()));
  EXPECT_TRUE((Strided{4, 3, 7, 2, 4}.overlaps()));
}

TEST(FftSpec, TransformsTakeTurnsWhereTheStrideLeavesRoom) {
  FftSpec fft{FftKind::kRealToComplex, 2, {1, 6, 10}, 8, Element::kFp32, {8}, {2}};
  EXPECT_EQ(fft.signal().batch_step, 1);
  EXPECT_EQ(fft.spectrum().batch_step, 2 * 6 * 6);
  fft.kind = FftKind::kComplexToReal;
  EXPECT_EQ(fft.signal().batch_step, 2 * 6 * 10);
}

}  // namespace
}  // namespace warpwatch::test
