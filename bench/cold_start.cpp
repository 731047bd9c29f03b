#include "fixtures/families/cold_start.h"
#include "bench/families.h"

namespace warpwatch {

Family cold_start_family() {
  Family family{.name = "ColdStart",
                .fixture = make_fixture<ColdStartFixture>,
                .sweeps = {{},
                           {.variants = {"driver_start", "context", "first_launch",
                                         "cublas_first_call", "cublas_second_call"},
                            .quick = true}}};
  for (const std::string& name : cold_start_variants()) {
    family.variants.push_back({name, Clock::kProcess});
  }
  return family;
}

}  // namespace warpwatch
