// A table of costs as a list of numbers, and as the text of a kernels/costs/sm_*.inc.
#pragma once

#include <array>
#include <bit>
#include <string>
#include <vector>

#include "kernels/costs/costs.h"

namespace warpwatch::tuning {

constexpr int kCostCount = sizeof(Costs) / sizeof(double);
using CostValues = std::array<double, kCostCount>;

// `model` is any table, and gives the names and their order. Both throw InputError unless it has
// every cost.

// As "tiled.stage".
std::vector<std::string> cost_names(const std::string& model);
std::string table_text(const std::string& model, const Costs& costs, const std::string& heading);

// To the digits that a table has.
Costs rounded(const Costs& costs);

}  // namespace warpwatch::tuning
