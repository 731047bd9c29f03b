// A program on the harness whose benchmarks go wrong in every way, each followed by a sound one.
#include <csignal>

#include "warpwatch/harness.h"
#include "warpwatch/instruments.h"

namespace warpwatch {
namespace {

class HostFaults final : public Fixture {
  Job prepare(const Case& benchmark_case) override {
    const std::string variant = benchmark_case.variant->name;
    if (variant == "skips") throw Skip("not here");
    if (variant == "crashes") std::raise(SIGKILL);
    const bool throws = variant == "throws" || (variant == "flaky" && repetition() == 1) ||
                        (variant == "late" && repetition() == 0);
    return {.call =
                [throws] {
                  if (throws) throw std::runtime_error("out of luck");
                },
            .verify = [variant] { expect(variant != "wrong", "1 + 1 is 3"); }};
  }
};

class DeviceFaults final : public Fixture {
  Job prepare(const Case& benchmark_case) override {
    const std::string variant = benchmark_case.variant->name;
    const std::byte* data = keep(DeviceBuffer<std::byte>::poisoned(1024)).data();
    return {.call = [=, this] {
      // A misaligned read ruins the context.
      launch_read(data + (variant.starts_with("faults") ? 1 : 0), 512, nullptr, stream());
      if (variant == "synchronises") gpu().synchronize();
    }};
  }
};

}  // namespace
}  // namespace warpwatch

int main(int argc, char** argv) {
  using namespace warpwatch;
  Family host{.name = "Host", .fixture = make_fixture<HostFaults>};
  for (const char* name : {"wrong", "throws", "flaky", "late", "skips", "sound", "crashes"}) {
    host.variants.push_back({name, Clock::kHost, false});
  }
  const Family device{"Device",
                      make_fixture<DeviceFaults>,
                      {{"synchronises"}, {"faults"}, {"sound"}, {"faults_again"}, {"sound_again"}}};
  const Family bare{"Bare", make_fixture<Fixture>, {{"forgotten", Clock::kHost, false}}};
  return run(argc, argv, {{host, device, bare}});
}
