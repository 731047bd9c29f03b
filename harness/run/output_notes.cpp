#include "harness/run/output_notes.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "warpwatch/verify.h"

namespace warpwatch {
namespace {

thread_local std::optional<OutputNotes> noted;

}  // namespace

void note_output(double relative_error, uint64_t hash) {
  const OutputNotes earlier = noted.value_or(OutputNotes());
  noted = {std::max(earlier.relative_error, relative_error), std::rotl(earlier.hash, 1) ^ hash};
}

std::optional<OutputNotes> take_output_notes() { return std::exchange(noted, std::nullopt); }

}  // namespace warpwatch
