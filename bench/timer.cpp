#include "fixtures/families/timer.h"
#include "bench/families.h"
#include "fixtures/families/copy.h"

namespace warpwatch {

Family timer_family() {
  return {.name = "Timer",
          .fixture = make_fixture<TimerFixture>,
          .variants = {{"plain", Clock::kPlainEvents}, {"held"}},
          .axes = {{.name = "us", .max = 1'000'000}},
          .sweeps = {{.values = {{"us", {1, 10, 100, 1000}}}}}};
}

Family flush_family() {
  return {.name = "Flush",
          .fixture = make_fixture<CopyFixture>,
          .variants = {{"by_reading"}, {"by_writing"}, {"none"}},
          .axes = {{.name = "bytes", .max = kMostBytes}},
          .sweeps = {{.values = {{"bytes", {16 * kMebi, 64 * kMebi}}}}}};
}

}  // namespace warpwatch
