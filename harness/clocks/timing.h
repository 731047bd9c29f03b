#pragma once

#include "harness/output/result.h"
#include "harness/run/session.h"
#include "warpwatch/fixture.h"

namespace warpwatch {

// Samples a job that is warmed up, on its variant's clock.
Result time_job(const Job& job, const Variant& variant, Session& session);

// Makes the job's first call, in an NVTX range, and verifies it. Returns its host time.
double call_once(const Job& job, const Case& benchmark_case);

}  // namespace warpwatch
