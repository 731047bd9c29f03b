#pragma once

#include <cstddef>
#include <vector>

namespace warpwatch {

// Optimal partitioning of the logarithms, with the capped squared loss of Fearnhead and Rigaill.
// Gives the indices of each level's values, without its outliers and without values that are not
// positive. `least_noise` is the deviation to assume at least.
std::vector<std::vector<size_t>> find_levels(const std::vector<double>& values, double least_noise);

}  // namespace warpwatch
