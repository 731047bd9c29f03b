#pragma once

#include <functional>
#include <string>
#include <vector>

#include "command/model/results.h"
#include "support/summary.h"

namespace warpwatch {

// One benchmark over the processes of a run. It points into the run.
struct Series {
  const Measurement* representative = nullptr;  // The first of the status that matters most.
  std::vector<const Measurement*> measurements;

  void add(const Measurement& measurement);
  [[nodiscard]] size_t size() const { return measurements.size(); }
  [[nodiscard]] bool is(Status status) const {
    return representative != nullptr && representative->status == status;
  }
  // Of the processes in which it has a finite value, whatever happened in the others.
  [[nodiscard]] std::vector<double> values(double Measurement::* field = &Measurement::value) const;
  // The median of those processes; zero if there is none.
  [[nodiscard]] double calls() const { return std::fmax(median(values(&Measurement::calls)), 0); }
  // Of those, the one with the median value, or the next above it. Null if there is none.
  [[nodiscard]] const Measurement* middle() const;

  template <class Predicate>
  [[nodiscard]] Series where(const Predicate& wanted) const {
    Series part;
    for (const Measurement* each : measurements) {
      if (wanted(*each)) part.add(*each);
    }
    return part;
  }
};

// A benchmark's series in each of several runs.
struct Aligned {
  std::string name;
  std::vector<Series> runs;

  // From the last run that has it.
  [[nodiscard]] const Measurement& example() const {
    return *std::ranges::find_if(runs.rbegin(), runs.rend(), &Series::size)->representative;
  }
};

// In order of first appearance. Where a run has one name from several programs or cards, they are
// kept apart as "NAME [PROGRAM]". Names that differ only in "repeats:N" or the like, or in whether
// they name their device, are one benchmark.
std::vector<Aligned> align(const std::vector<const Run*>& runs);

}  // namespace warpwatch
