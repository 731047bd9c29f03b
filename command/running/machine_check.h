#pragma once

#include "schema/checks.h"

namespace warpwatch {

struct MachineCheck {
  std::vector<Finding> findings;
  bool has_gpu = false;
};

// Of the driver, the GPUs, and the programs that warpwatch can use. It changes nothing.
MachineCheck check_machine();

}  // namespace warpwatch
