// CUPTI's records of what ran on the card, added to the ledger.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace warpwatch::trace {

// Returns why it cannot; empty if it has started.
std::string start_recording();
// Without waiting for the card. `at_end` gives up on what is still running.
void collect_records(bool at_end);

struct Recorded {
  std::set<int> devices;
  uint64_t lost = 0;        // Dropped, or still running at the end.
  bool taken_over = false;  // By a profiler of the program's own.
};

Recorded recorded();

}  // namespace warpwatch::trace
