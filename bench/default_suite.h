#pragma once

#include "warpwatch/suite.h"

namespace warpwatch {

Suite default_suite();

}  // namespace warpwatch
