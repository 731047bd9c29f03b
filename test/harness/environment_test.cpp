#include "harness/device/environment.h"

#include "test/program.h"

namespace warpwatch::test {
namespace {

std::string warnings(const Environment& environment) {
  std::string text;
  for (const Finding& finding : diagnose(environment)) {
    EXPECT_EQ(finding.remedy.empty(), finding.level == Finding::Level::kFine) << finding.text;
    if (finding.level == Finding::Level::kWarning) text += finding.text + "\n";
  }
  return text;
}

TEST(Diagnosis, WarnsOfWhatSpoilsTimings) {
  EXPECT_THAT(warnings({{"optimised", "off"},
                        {"device_code", "ptx"},
                        {"other_processes", "2"},
                        {"throttling", "power cap"}}),
              AllOf(HasSubstr("debug build"), HasSubstr("PTX"), HasSubstr("card (2)"),
                    HasSubstr("power cap")));
  EXPECT_EQ(warnings({{"optimised", "on"}, {"other_processes", "unknown"}, {"watchdog", "on"}}),
            "");
}

TEST(Diagnosis, ComparesVersionsAsNumbers) {
  const auto level = [](const char* driver, const char* runtime) {
    return diagnose({{"compute_capability", "9.0"},
                     {"cuda_driver_version", driver},
                     {"cuda_runtime_version", runtime}})[0]
        .level;
  };
  EXPECT_EQ(level("12.10", "12.9"), Finding::Level::kFine);
  EXPECT_EQ(level("12.2", "12.9"), Finding::Level::kNote);
}

TEST(Diagnosis, NativeCodeServesLaterMinorVersionsOnly) {
  EXPECT_TRUE(has_native_code({75, 80}, 86));
  EXPECT_FALSE(has_native_code({86}, 80));
  EXPECT_FALSE(has_native_code({80}, 90));
}

TEST(Card, PeakRatesMatchTheDatasheets) {
  const Card h100{.capability = 90, .multiprocessors = 132, .clock_hz = 1.98e9};
  EXPECT_NEAR(peak_flops(h100, Arithmetic::kFp32), 67e12, 0.5e12);
  const Card a100{.capability = 80, .multiprocessors = 108, .clock_hz = 1.41e9};
  EXPECT_NEAR(peak_flops(a100, Arithmetic::kFp64), 19.5e12, 0.1e12);
  EXPECT_NEAR(peak_flops(a100, Arithmetic::kTensor16), 312e12, 1e12);
  const Card rtx4090{.name = "NVIDIA GeForce RTX 4090",
                     .capability = 89,
                     .multiprocessors = 128,
                     .clock_hz = 2.52e9};
  EXPECT_NEAR(peak_flops(rtx4090, Arithmetic::kTensor16), 165.2e12, 0.1e12);
  EXPECT_NEAR(peak_flops(rtx4090, Arithmetic::kTensor8), 330.3e12, 0.1e12);
  EXPECT_NEAR(peak_flops(rtx4090, Arithmetic::kTensorInt8), 660.6e12, 0.1e12);
  const Card rtx3090{.name = "NVIDIA GeForce RTX 3090",
                     .capability = 86,
                     .multiprocessors = 82,
                     .clock_hz = 1.695e9};
  EXPECT_NEAR(peak_flops(rtx3090, Arithmetic::kFp32), 35.6e12, 0.1e12);
  EXPECT_NEAR(peak_flops(rtx3090, Arithmetic::kTensor16), 71e12, 0.2e12);
  const Card rtx2080ti{.name = "NVIDIA GeForce RTX 2080 Ti",
                       .capability = 75,
                       .multiprocessors = 68,
                       .clock_hz = 1.545e9};
  EXPECT_NEAR(peak_flops(rtx2080ti, Arithmetic::kTensor16), 53.8e12, 0.1e12);
  const Card quadro{
      .name = "Quadro RTX 6000", .capability = 75, .multiprocessors = 72, .clock_hz = 1.77e9};
  EXPECT_NEAR(peak_flops(quadro, Arithmetic::kTensor16), 130.5e12, 0.1e12);
  EXPECT_NEAR(rated_bandwidth({.memory_clock_hz = 2.619e9, .memory_bus_bits = 5120}), 3.35e12,
              0.01e12);
}

TEST(Errors, NameTheCallAndTheStatus) {
  const auto failing = [](int /*argument*/) { return cudaErrorInvalidValue; };
  EXPECT_THAT([&] { WARPWATCH_CHECK(failing(1)); },
              fails_with<CallFailed>("failing failed: cudaErrorInvalidValue"));
}

}  // namespace
}  // namespace warpwatch::test
