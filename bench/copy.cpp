#include "fixtures/families/copy.h"
#include "bench/families.h"

namespace warpwatch {

Family copy_family() {
  return {.name = "Copy",
          .fixture = make_fixture<CopyFixture>,
          .variants = {{"to_device_pageable", Clock::kHost},
                       {"to_device_pinned"},
                       {"to_host_pageable", Clock::kHost},
                       {"to_host_pinned"},
                       {"within_device"},
                       {"read"}},
          .axes = {{.name = "bytes", .max = kMostBytes}},
          .sweeps = {{.values = {{"bytes", {kMebi}}}, .quick = true},
                     {.values = {{"bytes", {4 * kKibi, 64 * kMebi}}}},
                     {.values = {{"bytes", {256 * kMebi}}}, .variants = {"within_device", "read"}},
                     {.values = {{"bytes", {2 * kGibi}}}, .variants = {"read"}}}};
}

}  // namespace warpwatch
