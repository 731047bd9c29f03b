#pragma once

#include <cmath>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "command/formats/file_row.h"
#include "command/formats/input_format.h"

namespace warpwatch {

// An index field of a row; zero if it has none.
int index_in(const FileRow& row, std::string_view key);

// Folds the rows of one process (repetitions, aggregates, errors) into a measurement for each
// benchmark.
class ProcessBuilder {
 public:
  ProcessBuilder(const std::string& source, const ReadOptions& options)
      : source_(source), options_(options) {}

  void add(FileRow& row);
  std::vector<Measurement> finish();

 private:
  using Instance = std::pair<int, int>;  // Tells apart benchmarks that share a name.

  struct Group {
    Measurement measurement;
    Instance instance;
    int of_this_name = 1;  // Counted in the first of them.
    int rows = 0;          // Not counting aggregates.
    std::vector<double> repetitions, kernel_times;
    double median = NAN;
    double mean = NAN;
    double stddev = NAN;
    bool untyped = false;  // From a version without run_type.
    bool dropped = false;
    bool stands_for_stem = false;  // An old "_mean" row whose repetitions were not written.

    [[nodiscard]] bool is_complete_before(const FileRow& row, const std::string& aggregate) const;
  };

  Group& group_for(const std::string& name, const FileRow& row, const std::string& aggregate);
  Group* find(const std::string& name);
  [[nodiscard]] double metric_of(const FileRow& row) const;
  void add_details(FileRow& row, Measurement& measurement) const;
  void fold_suffixed_aggregates();

  const std::string& source_;
  const ReadOptions& options_;
  std::deque<Group> groups_;  // A deque, because the index points into it.
  std::unordered_map<std::string_view, Group*> index_;             // The first of each name.
  std::map<std::pair<const Group*, Instance>, Group*> namesakes_;  // The latest, by that first.
};

}  // namespace warpwatch
