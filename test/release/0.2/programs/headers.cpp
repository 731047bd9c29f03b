#include <warpwatch/card.h>
#include <warpwatch/errors.h>
#include <warpwatch/fixture.h>
#include <warpwatch/gpu.h>
#include <warpwatch/harness.h>
#include <warpwatch/instruments.h>
#include <warpwatch/job.h>
#include <warpwatch/kernels.h>
#include <warpwatch/resources.h>
#include <warpwatch/sampling.h>
#include <warpwatch/suite.h>
#include <warpwatch/timed.h>
#include <warpwatch/verify.h>

int main(int argc, char** argv) { return warpwatch::run(argc, argv); }
