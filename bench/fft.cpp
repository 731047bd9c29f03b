#include "fixtures/families/fft.h"
#include "bench/families.h"

namespace warpwatch {

Family fft_family() {
  const auto transforms = [](int64_t dims, std::vector<AxisValue> lengths, int64_t batch) {
    return Sweep{.values = {{"dims", {dims}}, {"length", std::move(lengths)}, {"batch", {batch}}},
                 .variants = {"c2c", "r2c", "c2r"}};
  };
  Sweep planning = transforms(1, {1024, 1000, 1009}, 4096);
  planning.variants = {"plan"};
  // Each list has a power of two, a smooth length and a prime.
  return {
      .name = "Fft",
      .fixture = make_fixture<FftFixture>,
      .variants = {{"c2c"}, {"r2c"}, {"c2r"}, {"plan", Clock::kHost}},
      .axes = {{.name = "dims", .max = 3}, {.name = "length", .min = 2}, {"batch"}},
      .sweeps = {transforms(1, {1024, 1000, 1009}, 4096), transforms(1, {65536, 64800, 65537}, 64),
                 transforms(1, {kMebi, 1'000'000, 1'000'003}, 1),
                 transforms(2, {512, 480, 509}, 16), transforms(3, {128, 120, 127}, 1), planning}};
}

}  // namespace warpwatch
