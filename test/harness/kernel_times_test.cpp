#include "harness/clocks/kernel_times.h"

#include "harness/clocks/hold.h"
#include "harness/clocks/plausibility.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

// Calls of 1 ms each, as CUPTI would log them on stream 1, with one more activity in each.
std::vector<Activity> log_with(const Activity& extra) {
  std::vector<Activity> log;
  for (uint32_t call = 0; call < 5; ++call) {
    const uint64_t start = uint64_t{call + 1} * 1'000'000;
    const auto add = [&](const std::string& name, int64_t from, int64_t to, uint32_t stream = 1) {
      log.push_back({{name}, start + from, start + to, stream, static_cast<uint32_t>(log.size())});
    };
    add("flush", -90'000, -40'000);
    add(kMarkName, 0, 900);
    add("_Z5firstv", 2000, call == 0 ? 9000 : 5000);
    add("second", 10'000, 11'000);
    add("second", 12'000, 13'000);
    add(extra.kernel.name, static_cast<int64_t>(extra.start_ns) - 50'000,
        static_cast<int64_t>(extra.end_ns) - 50'000, extra.stream);
    add(kMarkName, 20'000, 20'900);
  }
  std::ranges::reverse(log);
  return log;
}

TEST(KernelTimes, SumsTheKernelsBetweenTheMarksAndCopiesApart) {
  const KernelTimes times =
      kernel_times(log_with({{"[memset]"}, 64'000, 68'000, 2}), 3).value_or(KernelTimes());
  EXPECT_NEAR(times.seconds, 5000e-9, 10e-9);
  EXPECT_NEAR(times.copy_seconds, 4000e-9, 1e-12);
  EXPECT_NEAR(times.span_seconds, 16'000e-9, 1e-12);
  ASSERT_EQ(times.transfers.size(), 1);
  EXPECT_NEAR(times.transfers[0].ns, 4000, 1e-3);
  ASSERT_EQ(times.kernels.size(), 2);
  EXPECT_EQ(times.kernels[0].name, "first()");
  EXPECT_EQ(times.kernels[1].launches, 2);
  std::vector<KernelLaunch> listed{{.name = "second"}};
  add_kernel_times(times, listed);
  EXPECT_NEAR(listed[0].ns, 2000, 1e-6);
}

TEST(KernelTimes, NamesWhatStartsEarlyOrEndsLateOnAnotherStream) {
  EXPECT_THAT([] { kernel_times(log_with({{"early"}, 10'000, 11'000, 2}), 3); },
              fails_with<CallFailed>("early runs on another stream"));
  EXPECT_THAT([] { kernel_times(log_with({{"[memset]"}, 60'000, 99'000, 2}), 3); },
              fails_with<CallFailed>("a copy or a memset"));
}

TEST(Plausibility, RefusesOnlyRatesFarBeyondTheCard) {
  const Card h100{.capability = 90,
                  .multiprocessors = 132,
                  .clock_hz = 1.98e9,
                  .memory_clock_hz = 2.619e9,
                  .l2_bytes = 50 << 20,
                  .memory_bus_bits = 5120};
  EXPECT_THAT([&] { require_possible_rate({.bytes = 200e6}, h100, 32e-9); },
              fails_with<CallFailed>("far beyond the card's 3.35 TB/s"));
  EXPECT_THROW(require_possible_rate({.flops = 1e14}, h100, 1e-3), CallFailed);
  EXPECT_NO_THROW(require_possible_rate({.flops = 1e14, .flops_are_nominal = true}, h100, 1e-3));
  EXPECT_NO_THROW(
      require_possible_rate({.flops = 1.5e12}, h100, 1e-3));  // fp8, left at the default unit.
  EXPECT_NO_THROW(require_possible_rate({.bytes = 16 << 20}, h100, 2e-6));  // From L2.
}

}  // namespace
}  // namespace warpwatch::test
