// Recordings of unchanged code, from which comparisons, gates, fleets and histories are drawn.
#pragma once

#include <random>

#include "command/model/series.h"
#include "test/program.h"

namespace warpwatch::test {

constexpr size_t kSide = 5;

// The files that WARPWATCH_RECORDINGS lists, between colons. Without it, h100-d to
// h100-g of examples/recordings. The judge was chosen on the others; some limits of fleets and
// histories also on these.
const std::vector<warpwatch::Run>& recordings();
// Those that have enough processes for two sides.
std::vector<const warpwatch::Run*> long_recordings();
// The listed ones whose host-timed rows have steady times. Without a list, h200-h, -k and -l.
std::vector<warpwatch::Run> steady_recordings();

// `usual` times WARPWATCH_TRIALS.
int trials(int usual);

struct Sides {
  warpwatch::Run base, changed;
};

// Five processes a side at random, and never the same one twice. The base has fewer if need be.
Sides draw_sides(const warpwatch::Run& base, const warpwatch::Run& changed, std::mt19937& engine);

void slow_down(Measurement& measurement, double factor);
bool is_on_device(const Measurement& measurement);

// How often something happened. It prints itself, as the manual quotes these rates.
class Rate {
 public:
  explicit Rate(std::string what) : what_(std::move(what)) {}
  Rate(const Rate&) = delete;
  Rate& operator=(const Rate&) = delete;
  ~Rate();

  void add(bool happened) {
    ++trials_;
    times_ += happened ? 1 : 0;
  }
  // NaN without trials, which meets no bound.
  [[nodiscard]] double percent() const { return 100.0 * times_ / trials_; }

 private:
  std::string what_;
  int times_ = 0, trials_ = 0;
};

}  // namespace warpwatch::test
