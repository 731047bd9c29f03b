#include "fixtures/families/api.h"
#include "bench/families.h"

namespace warpwatch {

Family api_family() {
  Family family{.name = "Api",
                .fixture = make_fixture<ApiFixture>,
                .variants = {{"properties_by_events", Clock::kPlainEvents}}};
  for (const char* name :
       {"properties", "properties_cached", "attribute_sm_count", "attribute_clock_rate", "launch",
        "launch_and_sync", "graph_launch", "graph_launch_and_sync", "scalar_read_back"}) {
    family.variants.push_back({name, Clock::kHost});
  }
  return family;
}

}  // namespace warpwatch
