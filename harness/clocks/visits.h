// What disturbs a call on the host can outlast its sampling, or belong to its process. So a variant
// may be visited twice: early in the run by a fresh copy of the program, and again in its turn.
#pragma once

#include "harness/output/result.h"
#include "harness/selection/options.h"

namespace warpwatch {

// Each visit then has half of the budget.
bool visits_twice(const Case& benchmark_case, const Options& options);

// Not after a skip or a failure, nor if one call outlasts the whole budget.
bool needs_second_visit(const Result& first, const Options& options);

Result join_visits(const Result& first, Result second);

}  // namespace warpwatch
