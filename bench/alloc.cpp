#include "fixtures/families/alloc.h"
#include "bench/families.h"

namespace warpwatch {

Family alloc_family() {
  Family family{
      .name = "Alloc",
      .fixture = make_fixture<AllocFixture>,
      .axes = {{.name = "bytes", .max = kMostBytes},
               {.name = "rows", .fallback = 1},
               {.name = "blocks", .max = 1 << 20, .fallback = 1}},
      .sweeps = {
          {.values = {{"bytes", {256, 64 * kKibi, 4 * kMebi, 256 * kMebi, 4 * kGibi}}},
           .variants = {"malloc", "free", "async_default", "async_retaining"},
           .quick = true},
          {.values = {{"bytes", {256, 64 * kKibi, 4 * kMebi, 64 * kMebi}}}, .variants = {"pinned"}},
          {.values = {{"bytes", {64 * kKibi, 256 * kMebi}}},
           .variants = {"use_fresh", "use_reused"}},
          {.values = {{"bytes", {4 * kKibi, kMebi}}, {"blocks", {256}}},
           .variants = {"many_small", "one_large"}}}};
  for (const auto& [width, rows] : kPitchedSizes) {
    family.sweeps.push_back({.values = {{"bytes", {width}}, {"rows", {rows}}},
                             .variants = {"pitch_freed", "pitch_kept"}});
  }
  for (const char* name :
       {"malloc", "free", "async_default", "async_retaining", "pinned", "pitch_freed", "pitch_kept",
        "many_small", "one_large", "use_fresh", "use_reused"}) {
    family.variants.push_back({name, Clock::kHost});
  }
  return family;
}

}  // namespace warpwatch
