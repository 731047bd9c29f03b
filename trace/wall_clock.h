// Feeds this process's timeline. Until it has started, and in the child of a fork, nothing is kept.
#pragma once

#include <string>
#include <vector>

#include "support/json.h"
#include "timeline/span.h"

namespace warpwatch::trace {

// Once CUPTI has started, which took the time since `tracer_began` on the steady clock.
void start_wall_clock(timeline::Time tracer_began);
// Before CUPTI shuts down, as destructors still call the libraries after that.
void stop_wall_clock();
timeline::Time steady_now();
// On the clock of CUPTI's records.
timeline::Time now();

// From any thread. A call gets that thread.
void add_span(timeline::Span span);
// The phase is open while any thread has it open.
void open_phase(uint32_t phase);
void close_phase(uint32_t phase);
// Before each call but a query, which any thread may make at any time. A process without a region
// of its own takes its marks from the others'.
void follow_others_region(timeline::Time time);
// Times the fixed loop, at most once a millisecond.
void probe_host(timeline::Time time);
void note_memory(uint64_t address, uint64_t bytes, bool is_allocated);

// Does the timeline's work, so that the program's threads need not.
void settle_spans();
// Of all so far. For one thread at a time.
Json wall_rows();

// The tracer's own work on a thread of the program.
class OwnWork {
 public:
  OwnWork() = default;
  OwnWork(const OwnWork&) = delete;
  OwnWork& operator=(const OwnWork&) = delete;
  ~OwnWork() { add_span({timeline::Activity::kObserver, start_, now()}); }

 private:
  timeline::Time start_ = now();
};

}  // namespace warpwatch::trace
