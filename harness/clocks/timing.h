#pragma once

#include "harness/output/result.h"
#include "harness/run/output_notes.h"
#include "harness/run/session.h"
#include "warpwatch/fixture.h"

namespace warpwatch {

// Samples a job that is warmed up, on its variant's clock. `another` prepares one more copy of it.
Result time_job(const Job& job, const std::function<Job()>& another, const Case& benchmark_case,
                Session& session);

// Takes and drops samples for `warm_up_seconds` first.
Estimate sample_warm(const SampleSource& source, const SamplingRule& rule, double warm_up_seconds);

struct FirstCall {
  double seconds;
  double finished;   // On the steady clock, before it was verified.
  double reference;  // The fixed loop just after it.
  std::optional<OutputNotes> output;
};

// Makes the job's first call, in an NVTX range, and verifies it.
FirstCall call_once(const Job& job, const Case& benchmark_case);

}  // namespace warpwatch
