// A program on the harness whose benchmarks go wrong in every way, each followed by a sound one.
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <fstream>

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
    return {.call =
                [=, this] {
                  // A misaligned read ruins the context.
                  launch_read(data + (variant.starts_with("faults") ? 1 : 0), 512, nullptr,
                              stream());
                  if (variant == "synchronises") gpu().synchronize();
                },
            .counters = {{"nan", NAN}}};
  }
};

// Each variant spins for 300 us, or claims to.
class Streams final : public Fixture {
  Job prepare(const Case& benchmark_case) override {
    cudaStream_t other = keep(make_stream()).get();
    cudaEvent_t event = keep(make_event()).get();
    const auto spin = [](cudaStream_t on, uint64_t nanoseconds = 300'000) {
      launch_spin(nanoseconds, nullptr, on);
    };
    const auto follow = [event](cudaStream_t waiting, cudaStream_t leading) {
      WARPWATCH_CHECK(cudaEventRecord(event, leading));
      WARPWATCH_CHECK(cudaStreamWaitEvent(waiting, event));
    };
    const std::map<std::string, std::function<void()>> calls{
        {"elsewhere", [=] { spin(other); }},
        {"partly",
         [=, this] {
           spin(stream(), 10'000);
           spin(other);
         }},
        {"briefly",
         [=, this] {
           spin(stream());
           spin(other, 1000);
         }},
        {"unjoined",
         [=, this] {
           follow(other, stream());
           spin(other);
         }},
        {"joined",
         [=, this] {
           follow(other, stream());
           spin(other);
           follow(stream(), other);
         }},
        {"legacy", [=] { spin(nullptr); }},
        {"boastful", [=, this] { spin(stream()); }}};
    const std::string& variant = benchmark_case.variant->name;
    return {.call = calls.at(variant), .bytes = variant == "boastful" ? 1e12 : 0};
  }
};

class Isolation final : public Fixture {
  Job prepare(const Case& /*benchmark_case*/) override {
    return {.call = [] {}, .counters = {{"process", getpid()}, {"nan", NAN}}};
  }
};

// In the first of its two processes, the one that is a worker, something goes wrong.
class Revisited final : public Fixture {
  Job prepare(const Case& benchmark_case) override {
    const std::string variant = benchmark_case.variant->name;
    std::string command_line;
    std::getline(std::ifstream("/proc/self/cmdline"), command_line);
    const bool is_first = command_line.find("--internal_worker") != std::string::npos;
    expect(!is_first || variant != "wrong_at_first", "it was the worker");
    const double usual = is_first ? 900e-6 : 100e-6;
    const double seconds = variant == "long" ? 0.06 : usual;
    return {.call =
                [seconds] {
                  for (const double end = steady_seconds() + seconds; steady_seconds() < end;) {
                  }
                },
            .items = 1,
            .counters = {{"ended_in_worker", is_first ? 1 : 0}}};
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
  const Family streams{
      "Streams",
      make_fixture<Streams>,
      {{"elsewhere"}, {"partly"}, {"briefly"}, {"unjoined"}, {"joined"}, {"legacy"}, {"boastful"}}};
  const Family isolation{
      "Isolation",
      make_fixture<Isolation>,
      {{"here", Clock::kHost, false},
       {.name = "apart", .clock = Clock::kHost, .needs_gpu = false, .isolated = true}},
      {{.name = "n", .fallback = 1}, {.name = "kind", .choices = {"a", "b"}, .fallback = "a"}}};
  const Family bare{"Bare", make_fixture<Fixture>, {{"forgotten", Clock::kHost, false}}};
  Family twice{"Twice", make_fixture<Revisited>};
  for (const char* name : {"disturbed", "long", "wrong_at_first"})
    twice.variants.push_back(
        {.name = name, .clock = Clock::kHost, .needs_gpu = false, .revisited = true});
  return run(argc, argv, {{host, device, bare, streams, isolation, twice}});
}
