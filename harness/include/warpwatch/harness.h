// All that a benchmark program needs.
#pragma once

#include "warpwatch/errors.h"
#include "warpwatch/fixture.h"
#include "warpwatch/gpu.h"
#include "warpwatch/resources.h"
#include "warpwatch/suite.h"
#include "warpwatch/verify.h"
