#include "harness/device/probes.h"

#include <benchmark/benchmark.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>

#include "harness/clocks/hold.h"
#include "schema/keys.h"
#include "warpwatch/instruments.h"
#include "warpwatch/sampling.h"

namespace warpwatch {
namespace {

constexpr size_t kRepeats = 5;

double median_nanoseconds(const std::function<void()>& work) {
  const auto take = [&] {
    const double start = steady_seconds();
    work();
    return Sample{steady_seconds() - start};
  };
  return sample_until({.exact_samples = kRepeats}, {take}).median * 1e9;
}

// Branches, loads and arithmetic within the core's own caches, like a driver's bookkeeping.
void sort_numbers() {
  std::array<uint32_t, 8192> numbers{};
  std::ranges::generate(numbers, std::minstd_rand(1));
  std::ranges::sort(numbers);
  benchmark::DoNotOptimize(numbers);
}

void call_system() {
  for (int i = 0; i < 200; ++i) syscall(SYS_getppid);
}

// Memory of its own, since what malloc hands out depends on what the process did before.
class Pages {
 public:
  explicit Pages(size_t bytes)
      : bytes_(bytes),
        start_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (start_ == MAP_FAILED) throw std::bad_alloc();
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { munmap(start_, bytes_); }

  // Every cache line once.
  void touch() const {
    auto* bytes = static_cast<volatile char*>(start_);
    for (size_t at = 0; at < bytes_; at += 64) bytes[at] = static_cast<char>(bytes[at] + 1);
  }

 private:
  size_t bytes_;
  void* start_;
};

// Larger than a core's caches, and as large as the operands of a long call on the host.
double probe_host_memory() {
  const Pages pages(size_t{16} << 20);
  pages.touch();
  return median_nanoseconds([&] { pages.touch(); });
}

void probe_card(Gpu& gpu, std::map<std::string, double>& probes) {
  constexpr size_t kLinkBytes = size_t{8} << 20;
  constexpr double kGibibyte = 1 << 30;
  probes[keys::kProbeCardMemory] = kGibibyte / gpu.read_bandwidth() * 1e9;
  probes[keys::kProbeCardArithmetic] =
      gpu.quick_seconds([&] { launch_arithmetic(gpu.card().multiprocessors, gpu.stream()); }) * 1e9;
  // A kernel of ours reads the host's memory, where a copy would be the driver's work.
  const PinnedMemory host = allocate_pinned(kLinkBytes);
  probes[keys::kProbeLink] =
      gpu.quick_seconds([&] { launch_read(host.get(), kLinkBytes, nullptr, gpu.stream()); }) * 1e9;
}

}  // namespace

std::map<std::string, double> probe_nanoseconds(Gpu* gpu) {
  std::map<std::string, double> probes{
      {keys::kProbeHostCpu, median_nanoseconds(sort_numbers)},
      {keys::kProbeHostSystem, median_nanoseconds(call_system)},
      {keys::kProbeHostMemory, probe_host_memory()},
      {keys::kProbeHostPaging, median_nanoseconds([] { Pages(size_t{1} << 20).touch(); })}};
  if (gpu != nullptr) probe_card(*gpu, probes);
  return probes;
}

}  // namespace warpwatch
