#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "command/model/series.h"
#include "command/statistics/statistics.h"

namespace warpwatch {

// A move of the SM clock by less is its noise.
constexpr double kClockChange = 0.02;

NoiseHints noise_hints(const Series& series);

// The values of one benchmark that can be set against each other.
class Evidence {
 public:
  // `interleaved`: the sides ran in the rounds of one gate.
  Evidence(const Series& base, const Series& changed, bool interleaved);

  [[nodiscard]] const Series& base() const { return base_; }
  [[nodiscard]] const Series& changed() const { return changed_; }
  [[nodiscard]] bool has_reruns() const;

  // These need values above zero on both sides.
  [[nodiscard]] Difference difference() const;
  [[nodiscard]] Difference difference_of_kernels() const;
  // A time can depend on what ran before it. If the reruns of a subset disagree with the rounds of
  // the whole suite, at the level `alpha`, only the worse of the two are kept. True if those are
  // the latter.
  bool drop_disagreeing_rounds(double alpha, const Metric& metric);

 private:
  using Field = double Measurement::*;
  using Quantity = std::function<double(const Measurement*)>;

  [[nodiscard]] std::vector<double> ratios(std::optional<bool> in_subset = {},
                                           const Quantity& quantity = &Measurement::value) const;
  [[nodiscard]] Difference difference_of(Field field, const NoiseHints& hints) const;
  [[nodiscard]] Difference difference_in(const Quantity& quantity, const NoiseHints& hints) const;
  [[nodiscard]] NoiseHints hints() const;
  void keep_rounds(bool in_subset);

  Series base_, changed_;
  bool interleaved_;
};

}  // namespace warpwatch
