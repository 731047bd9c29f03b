// Starts the tracing when the driver does, and keeps this process's file up to date.
#pragma once

#include <chrono>

namespace warpwatch::trace {

// Async-signal-safe: another thread does the work. If that needs a lock which the caller holds,
// this gives up after `limit`, and the trace says that it is not whole.
void save_before_exit(int status, std::chrono::seconds limit);

}  // namespace warpwatch::trace
