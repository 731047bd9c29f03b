#include "fixtures/families/bfgs.h"
#include "bench/families.h"

namespace warpwatch {

Family bfgs_family() {
  // The variants that solve one problem at a time take milliseconds for each.
  return {
      .name = "Bfgs",
      .fixture = make_fixture<BfgsFixture>,
      .variants = {{"host", Clock::kHost, false},
                   {"naive", Clock::kHost},
                   {"preallocated", Clock::kHost},
                   {"graph", Clock::kHost},
                   {"fused", Clock::kHost}},
      .axes = {{.name = "dim", .min = 2, .max = 4096}, {"problems"}},
      .sweeps = {{.values = {{"dim", {8, 32}}, {"problems", {1}}}, .quick = true},
                 {.values = {{"dim", {8, 32}}, {"problems", {8}}}},
                 {.values = {{"dim", {8, 32}}, {"problems", {64}}}, .variants = {"host", "fused"}},
                 {.values = {{"dim", {8}}, {"problems", {4096}}}, .variants = {"host"}},
                 {.values = {{"dim", {8, 32}}, {"problems", {4096}}}, .variants = {"fused"}}}};
}

}  // namespace warpwatch
