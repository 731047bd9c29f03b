#include "fixtures/families/offload.h"
#include "bench/families.h"

namespace warpwatch {
namespace {

// A fresh process takes most of a second, so one_shot runs at fewer sizes.
Family offload_family(const char* name, int64_t typical, std::vector<AxisValue> sizes,
                      std::vector<AxisValue> one_shot_sizes) {
  const std::vector<std::string> in_process{"host", "resident", "transfers", "setup_each_call"};
  return {.name = name,
          .fixture = make_fixture<OffloadFixture>,
          .variants = {{"host", Clock::kHost, false},
                       {"resident"},
                       {"transfers", Clock::kHost},
                       {"setup_each_call", Clock::kHost},
                       {"one_shot", Clock::kProcess}},
          .axes = {{.name = "n", .min = 4}},
          .sweeps = {{.values = {{"n", {typical}}}, .variants = in_process, .quick = true},
                     {.values = {{"n", std::move(sizes)}}, .variants = in_process},
                     {.values = {{"n", std::move(one_shot_sizes)}}, .variants = {"one_shot"}}}};
}

}  // namespace

Family pipeline_family() {
  return offload_family("Pipeline", 64 * kKibi,
                        {kKibi, 4 * kKibi, 16 * kKibi, 128 * kKibi, kMebi, 16 * kMebi},
                        {64 * kKibi, 16 * kMebi});
}

Family vector_add_family() {
  return offload_family("VectorAdd", kMebi, {256 * kKibi, 4 * kMebi}, {kMebi});
}

}  // namespace warpwatch
