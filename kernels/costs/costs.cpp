#include "kernels/costs/costs.h"

#include <algorithm>
#include <array>

namespace warpwatch {
namespace {

constexpr int kHopper = 90;

struct Table {
  int architecture;
  Costs costs;
};

// The build lists the sm_*.inc of this folder.
constexpr auto kTables = std::to_array<Table>({
#include "cost_tables.inc"
});

}  // namespace

const Costs& costs_for(int architecture) {
  const auto* table = std::ranges::find(kTables, architecture, &Table::architecture);
  if (table == kTables.end()) table = std::ranges::find(kTables, kHopper, &Table::architecture);
  return table->costs;
}

}  // namespace warpwatch
