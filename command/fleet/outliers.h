// Which cards of one model stand out from the others.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "command/compare/judge.h"
#include "command/model/card.h"

namespace warpwatch {

constexpr std::array<const char*, 6> kAspectNames{
    "memory", "arithmetic", "arithmetic at the power limit", "host link", "host", "overall"};

// A group of benchmarks in which a card is worse.
struct Oddity {
  Aspect aspect;
  std::string family;  // Empty for all of the aspect's.
  double ratio;        // Which half of them reach.
  size_t benchmarks;
  bool is_sure;  // Otherwise it is beyond the threshold, but not beyond what healthy cards do.
};

struct Standing {
  std::vector<Oddity> odd;
  bool does_better = false;  // Than the others, in some group.
  size_t compared = 0;
  size_t lacking = 0;  // Of the benchmarks that most of the others have.
  // Against the others, over the benchmarks on the device clock.
  double clock_ratio = NAN;
  bool throttles_more = false;
};

struct Peer {
  const CardRecord* now;
  const CardRecord* before = nullptr;  // With this, its change is judged in place of its time.
  // Whatever changed the others has not reached it, so its change is set against none.
  bool stands_apart = false;
};

// In the order of `peers`. `fleet_size` cards share the chance of a false alarm.
std::vector<Standing> find_outliers(const std::vector<Peer>& peers, const Catalogue& catalogue,
                                    const JudgeOptions& options, size_t fleet_size);

}  // namespace warpwatch
