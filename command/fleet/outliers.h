// In which groups of benchmarks the cards of one model are worse than they were, or than the
// others.
#pragma once

#include "command/compare/judge.h"
#include "command/model/card.h"

namespace warpwatch {

constexpr std::array<const char*, 6> kAspectNames{
    "memory", "arithmetic", "arithmetic at the power limit", "host link", "host", "overall"};

// A group of benchmarks in which a card is worse.
struct Oddity {
  Aspect aspect;
  std::string family;  // Or one benchmark's name. Empty for all of the aspect's.
  double ratio;        // Which half of them reach.
  size_t benchmarks;
  bool is_sure;  // Otherwise it is beyond the threshold, but not beyond what healthy cards do.
};

struct CardTime {
  std::string name;
  double value, before, others;  // The last is the median of the other cards.
};

struct Standing {
  std::vector<Oddity> odd;
  std::vector<CardTime> times;  // The worst few.
  size_t compared = 0;
  size_t lacking = 0;  // Of the benchmarks in which most cards are compared.
  size_t lost = 0;     // Of those that it ran before, and another card still runs.

  [[nodiscard]] bool is_slow() const { return std::ranges::any_of(odd, &Oddity::is_sure); }
};

struct Peer {
  const CardRecord* now;
  const CardRecord* before = nullptr;  // With this, it is set against itself, and not the others.
  bool is_upgraded = true;
};

// In the order of `peers`. `fleet_size` cards share the chance of a false alarm. With
// `excuse_shared`, an upgraded card is blamed only for what goes beyond the best of them.
std::vector<Standing> find_outliers(const std::vector<Peer>& peers, const JudgeOptions& options,
                                    size_t fleet_size, bool excuse_shared = false);

}  // namespace warpwatch
