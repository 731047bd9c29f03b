// The default suite, with a busy wait after the call of the host-timed benchmarks that SLOWED
// lists, one name to a line. It takes SLOWED_BY times as long as the call did, with the three
// readings of the clock that are added to it even if that is zero.
#include <algorithm>
#include <cstdlib>

#include "bench/default_suite.h"
#include "support/text.h"
#include "warpwatch/job.h"

namespace warpwatch {
namespace {

std::function<void()> with_busy_wait(std::function<void()> call, double share) {
  // A wait cannot be shorter than a reading, so what is left over goes to the next call.
  return [call = std::move(call), share, owed = 0.0]() mutable {
    const double start = steady_seconds();
    call();
    const double end = steady_seconds();
    double now = steady_seconds();
    const double reading = now - end;
    const double until = now + owed + share * (now - start + reading);
    while (now < until) now = steady_seconds();
    // An interrupted wait does not pay for later ones.
    owed = std::max(until - now, -reading);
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
