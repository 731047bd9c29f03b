#pragma once

#include <cstdint>
#include <optional>

namespace warpwatch {

// Over all the outputs that a job's `verify` gave to note_output().
struct OutputNotes {
  double relative_error = 0;
  uint64_t hash = 0;
};

// What was noted since the last call of this.
std::optional<OutputNotes> take_output_notes();

}  // namespace warpwatch
