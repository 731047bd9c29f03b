#pragma once

#include "warpwatch/suite.h"

namespace warpwatch {

// Adds sweeps of the layers that libraries most often get wrong.
void add_default_layers(Suite& suite);

}  // namespace warpwatch
