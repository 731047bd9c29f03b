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

}  // namespace
}  // namespace warpwatch::test
