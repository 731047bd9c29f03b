#pragma once

#include <cmath>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "command/formats/input_format.h"
#include "command/formats/row.h"

namespace warpwatch {

// An index field of a row; zero if it has none.
int index_in(const Row& row, std::string_view key);

// Folds the rows of one process (repetitions, aggregates, errors) into a measurement for each
// benchmark.
class ProcessBuilder {
 public:
  ProcessBuilder(const std::string& source, const ReadOptions& options)
      : source_(source), options_(options) {}

  void add(Row& row);
  std::vector<Measurement> finish();

 private:
  struct Group {
    Measurement measurement;
    std::pair<int, int> instance;  // Tells apart benchmarks that share a name.
    Group* namesake = nullptr;     // The next of them.
    std::vector<double> repetitions;
    double median = NAN;
    double mean = NAN;
    double stddev = NAN;
    bool untyped = false;  // From a version without run_type.
    bool dropped = false;
    bool stands_for_stem = false;  // An old "_mean" row whose repetitions were not written.
  };

  Group& group_for(const std::string& name, const Row& row);
  Group* find(const std::string& name);
  [[nodiscard]] double metric_of(const Row& row) const;
  void add_details(Row& row, Measurement& measurement) const;
  void fold_suffixed_aggregates();

  const std::string& source_;
  const ReadOptions& options_;
  std::deque<Group> groups_;  // A deque, because the index points into it.
  std::unordered_map<std::string_view, Group*> index_;
};

}  // namespace warpwatch
