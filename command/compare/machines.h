#pragma once

#include "command/compare/reasons.h"
#include "command/model/series.h"

namespace warpwatch {

// Changes of a value's logarithm, from `least` <= 0 to `most` >= 0.
struct Range {
  double least = 0, most = 0;

  void include(const Range& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
  void include(double change) { include({change, change}); }
};

// How the speed of another machine differs. The same machine excuses nothing, as the driver under
// test runs the probes too.
class MachineChange {
 public:
  MachineChange() = default;
  MachineChange(const Run& base, const Run& changed, const std::vector<Aligned>& benchmarks,
                const Metric& metric);

  // What of a change in this benchmark the machine may have caused.
  [[nodiscard]] Range explains(const Measurement& benchmark, const Metric& metric) const;

  Reasons reasons;

 private:
  void read_probes(const Run& base, const Run& changed, bool is_another);
  void read_host_variants(const std::vector<Aligned>& benchmarks, const Metric& metric);

  Range cpu_, host_memory_, link_, card_;
};

}  // namespace warpwatch
