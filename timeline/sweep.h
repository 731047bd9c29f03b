// Gives each moment to the GPU's work, or to the reason why it had none.
#pragma once

#include <span>
#include <vector>

#include "timeline/span.h"

namespace warpwatch::timeline {

struct Event {
  const Span* span;
  Time issued;  // When the host got to it: for work, when the call that enqueued it began.
  Time ready;   // When that call returned.
};

struct Cause {
  Activity activity = Activity::kOwnCode;
  const char* function = "";

  bool operator==(const Cause&) const = default;
};

Cause cause_of(const Span& call);

// It starts where the one before it ends.
struct Segment {
  Time end;
  Cause cause;
};

class Sweep {
 public:
  explicit Sweep(Time start) : now_(start) {}

  // From where the last call stopped to `end`, without holes. `events` are in the order of issue,
  // and have to include those that are still going on.
  std::vector<Segment> advance(std::span<const Event> events, Time end);
  [[nodiscard]] Time now() const { return now_; }

 private:
  Cause idle_cause(const Span* call, Time& until);

  Time now_;
  // How long a call kept the host while the GPU worked. The host would otherwise be that much
  // further on, so as much idle time after it is that call's fault.
  Time held_back_ = 0;
};

}  // namespace warpwatch::timeline
