#pragma once

#include "command/running/record.h"

namespace warpwatch {

// Records the machine's cards in turn, each into FOLDER/HOST-gpuN.json with `options.out` as the
// folder. One that fails does not stop the others. Returns the worst exit status.
int record_each_gpu(const RecordOptions& options);

}  // namespace warpwatch
