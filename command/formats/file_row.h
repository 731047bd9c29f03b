#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "schema/kernel_launch.h"

namespace warpwatch {

// One repetition or aggregate of a benchmark, as its file has it.
struct FileRow {
  std::string name, run_name, run_type, aggregate_name, time_unit, message, clock, label,
      output_hash;
  std::vector<std::pair<std::string, double>> numbers;  // NaN for null.
  std::vector<KernelLaunch> kernels;                    // With the transfers.
  bool error = false;
  bool skipped = false;
  bool no_gpu = false;

  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  // Both are false for a key that is none of these fields.
  bool set_text(std::string_view key, const std::string& value);
  bool set_flag(std::string_view key, bool value);
};

}  // namespace warpwatch
