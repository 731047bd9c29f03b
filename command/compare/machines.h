#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "command/model/series.h"

namespace warpwatch {

// Changes of a value's logarithm, from `least` <= 0 to `most` >= 0.
struct Range {
  double least = 0;
  double most = 0;

  void include(const Range& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

// How the speed of the machine itself differs between two runs: it was another one, or another day.
class MachineChange {
 public:
  MachineChange() = default;
  MachineChange(const Run& base, const Run& changed, const std::vector<Aligned>& benchmarks,
                const Metric& metric);

  // What of a change in this benchmark the machine may have caused.
  [[nodiscard]] Range explains(const Measurement& benchmark, const Metric& metric) const;
  [[nodiscard]] const std::vector<std::string>& statements() const { return statements_; }

 private:
  void read_host_probes(const Run& base, const Run& changed);
  void read_host_variants(const std::vector<Aligned>& benchmarks, const Metric& metric);
  void read_card_probes(const Run& base, const Run& changed);
  void state(const char* part, double change);

  Range cpu_, host_memory_, paging_, link_, card_;
  std::vector<std::string> statements_;
};

// Throws InputError if some of them were measured in bursts and some under sustained load.
void require_one_load(const std::vector<const Run*>& runs);

}  // namespace warpwatch
