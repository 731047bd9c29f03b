// One card's recording, reduced so far that a thousand of them fit in memory.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "command/model/results.h"

namespace warpwatch {

// What a benchmark mostly waits for. kAnything is for results that do not say.
enum class Aspect { kMemory, kArithmetic, kPower, kLink, kHost, kAnything };

struct CardRow {
  const std::string* name = nullptr;  // Interned: all cards point to one string.
  float value = NAN;                  // The median of its processes; NaN if it was skipped.
  bool is_short = false;
  Aspect aspect = Aspect::kAnything;
  Role role = Role::kBenchmark;
};

struct CardRecord {
  std::string file;
  Context context;  // Of its first process.
  std::vector<CardRow> rows;
  std::map<std::string, std::string> failures;  // By benchmark.
  double traced_calls = 0;
  // Over its benchmarks of arithmetic.
  double sm_clock_mhz = NAN, throttled_share = 0;
  bool lost_records = false;
  bool is_awaited = false;  // Its recording was planned, and has not finished.

  [[nodiscard]] std::string setting(const std::string& key) const {
    return setting_in(context, key);
  }
};

// By card_in(). A process that names no card goes with one that does.
std::map<std::string, std::vector<Process>> split_by_card(std::vector<Process> processes);

CardRecord reduce_to_card(const std::vector<Process>& processes);

}  // namespace warpwatch
