// The default suite, with a busy wait after the call of the host-timed benchmarks that SLOWED
// lists, one name to a line. It takes SLOWED_BY times as long as the call did. Reading the clock
// adds about 0.15 us on either side, so a call of under 2 us is slowed by less.
#include <algorithm>
#include <cstdlib>

#include "bench/default_suite.h"
#include "support/text.h"
#include "warpwatch/job.h"

namespace warpwatch {
namespace {

std::function<void()> with_busy_wait(std::function<void()> call, double share) {
  return [call = std::move(call), share] {
    const double start = steady_seconds();
    call();
    const double end = steady_seconds();
    while (steady_seconds() < end + share * (end - start)) {
    }
  };
}

Suite slowed_suite(const std::vector<std::string>& names, double share) {
  Suite suite = default_suite();
  for (Family& family : suite.families) {
    for (Variant& variant : family.variants) {
      if (variant.clock != Clock::kHost) continue;
      variant.prepare = [=, prepare = variant.prepare](Fixture& fixture, const Case& each) {
        Job job = prepare(fixture, each);
        if (std::ranges::count(names, each.name()) > 0) job.call = with_busy_wait(job.call, share);
        return job;
      };
    }
  }
  return suite;
}

}  // namespace
}  // namespace warpwatch

int main(int argc, char** argv) {
  const char* names = std::getenv("SLOWED");
  const char* share = std::getenv("SLOWED_BY");
  return warpwatch::run(
      argc, argv,
      warpwatch::slowed_suite(warpwatch::split(names != nullptr ? names : "", '\n'),
                              warpwatch::parse_number(share != nullptr ? share : "").value_or(0)));
}
