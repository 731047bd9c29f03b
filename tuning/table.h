// A table of costs as a list of numbers, and as the text of a kernels/costs/sm_*.inc.
#pragma once

#include <array>
#include <bit>
#include <string>
#include <vector>

#include "kernels/costs/costs.h"

namespace warpwatch::tuning {

constexpr int kCostCount = sizeof(Costs) / sizeof(double);
constexpr int kFormFactors = 2 * sizeof(FormFactors) / sizeof(double);  // The last of those.
using CostValues = std::array<double, kCostCount>;

// Those of any table, in order, as "tiled.stage". Throws InputError unless it has every cost.
std::vector<std::string> cost_names(const std::string& model);
std::string table_text(const std::vector<std::string>& names, const Costs& costs,
                       const std::string& heading);

// To the digits that a table has.
Costs rounded(const Costs& costs);

}  // namespace warpwatch::tuning
