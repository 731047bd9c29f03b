// Where a call comes from: the calling function, the line of Python, and the NVTX range.
#pragma once

#include <cstdint>
#include <string>

namespace warpwatch::trace {

// Of the call of `function` that this thread is making. It takes long, so it is done for the first
// few calls of each function and then ever more rarely. Zero for the others.
uint16_t sample_origin(const char* function);
// The next calls are first ones again.
void restart_sampling_origins();
// As "from forward, at model.py:12, in the range 'step'". For one thread at a time.
std::string name_origin(uint16_t origin);

}  // namespace warpwatch::trace
