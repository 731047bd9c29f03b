// A job on the device clock.
#pragma once

#include "harness/run/session.h"
#include "warpwatch/fixture.h"

namespace warpwatch {

// Both fill in `result` but for the estimate, and throw CallFailed for a time that cannot be right.

// Single calls on a card that has had time to cool.
Estimate time_in_bursts(const std::vector<Job>& placements, const SampleSource& watch,
                        Session& session, Result& result);
// `another` prepares one more copy of the job.
Estimate time_sustained(const Job& job, const std::function<Job()>& another, Session& session,
                        Result& result);

}  // namespace warpwatch
