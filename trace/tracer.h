// The state that the tracer's parts share within a traced process.
#pragma once

#include <functional>

#include "trace/host_calls.h"
#include "trace/ledger.h"

namespace warpwatch::trace {

// Never destroyed, since the program's threads can outlive main.
Ledger& ledger();

// Around a library's call. Only the outermost on a thread counts, as cuDNN itself calls cuBLAS.
class LibraryCall {
 public:
  // `describe` returns zero for a call that no benchmark can run.
  LibraryCall(const char* function, const std::function<RowId()>& describe);
  LibraryCall(const LibraryCall&) = delete;
  LibraryCall& operator=(const LibraryCall&) = delete;
  ~LibraryCall();

  // Of work that this thread enqueues now.
  static Origin origin();
  // Of a graph's node that this thread's call is being captured into.
  static Origin captured();

 private:
  RowId row_ = 0;
  bool was_captured_ = false;
};

// What a wrapper does around the real function.
template <class Call>
auto as_library_call(const char* function, const std::function<RowId()>& describe,
                     const Call& call) {
  const LibraryCall within(function, describe);
  const TimedLibraryCall timed(function, timeline::Activity::kLibrary);
  return call();
}

template <timeline::Activity Kind, class Note, class Call>
auto timed_as(const char* function, const Note& note, const Call& call) {
  note();
  const TimedLibraryCall timed(function, Kind);
  return call();
}

template <class Note, class Call>
auto before_call(const char* /*function*/, const Note& note, const Call& call) {
  note();
  return call();
}

}  // namespace warpwatch::trace
