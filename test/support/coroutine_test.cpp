#include "support/coroutine.h"

#include "test/program.h"

namespace warpwatch::test {
namespace {

TEST(Coroutine, TakesTurnsWithItsCallerUntilItEnds) {
  std::string turns;
  Coroutine letters([&] {
    for (const char letter : {'a', 'b'}) {
      turns += letter;
      letters.pause();
    }
  });
  while (letters.resume()) turns += '-';
  EXPECT_EQ(turns, "a-b-");
  EXPECT_FALSE(letters.resume());
}

// The stack has 8 MiB. Memory that is allocated next is likely to lie just below it.
void write_past_the_stack() {
  Coroutine deep([] {
    constexpr ptrdiff_t kBeyond = (8 << 20) + 8192;
    *(static_cast<volatile char*>(__builtin_frame_address(0)) - kBeyond) = 1;
  });
  const std::vector<char> neighbour(size_t{64} << 20);
  deep.resume();
  std::exit(neighbour.back());
}

TEST(CoroutineDeathTest, AnOverflowFaults) { EXPECT_DEATH(write_past_the_stack(), ""); }

}  // namespace
}  // namespace warpwatch::test
