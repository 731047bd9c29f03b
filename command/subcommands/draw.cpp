// Random shapes from the tuned kernels' ranges, as a file for bench --cases.
#include <fmt/format.h>

#include <cmath>
#include <random>

#include "command/subcommands/subcommand.h"

namespace warpwatch {
namespace {

// Without the standard distributions, so that a seed gives the same shapes with every library.
class Draw {
 public:
  explicit Draw(uint32_t seed) : engine_(seed) {}

  std::string product() {
    while (true) {
      const double m = log_uniform(1, 4096);
      const double n = log_uniform(1, 64);
      const double k = log_uniform(1, 16'384);
      const double batch = log_uniform(1, 100'000);
      const double elements = batch * (m * k + k * n + m * n);
      if (elements >= 0.25e6 && elements <= 400e6) {
        return fmt::format("cublas,cublas_autotuned,tuned m={:.0f} n={:.0f} k={:.0f} batch={:.0f}",
                           m, n, k, batch);
      }
    }
  }

  std::string convolution() {
    const double batch = log_uniform(1, 64);
    const double channels = log_uniform(1, 8);
    const double height = log_uniform(32, 512);
    const double width = log_uniform(32, 512);
    const double filters = log_uniform(1, 32);
    const auto size = 3 + 2 * (engine_() % 3);
    const auto stride = 1 + engine_() % 2;
    const auto padding = engine_() % 2 * (size / 2);
    return fmt::format(
        "cudnn,cudnn_autotuned,tuned batch={} channels={} size={} width={} filters={} "
        "filter_size={} padding={} stride={}",
        batch, channels, height, width, filters, size, padding, stride);
  }

 private:
  double log_uniform(double least, double most) {
    return std::round(least * std::pow(most / least, std::ldexp(engine_(), -32)));
  }

  std::mt19937 engine_;
};

struct DrawFlags {
  std::vector<std::string> families{"Sgemm", "Dgemm", "Conv"};
  int count = 100;
  uint32_t seed = std::random_device()();

  void add_to(CLI::App& command) {
    command.add_option("FAMILY", families, "Sgemm, Dgemm or Conv (default all three)")
        ->take_all()
        ->check(CLI::IsMember(families));
    command.add_option("--count", count, "Shapes of each family (default 100)")
        ->type_name("N")
        ->check(CLI::Range(1, 10'000));
    command.add_option("--seed", seed, "Repeats a draw (default a fresh one)")->type_name("N");
  }

  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    fmt::print("# warpwatch draw --seed={} --count={}\n", seed, count);
    for (const std::string& family : families) {
      Draw draw(seed);
      for (int i = 0; i < count; ++i)
        fmt::print("{} {}\n", family, family == "Conv" ? draw.convolution() : draw.product());
    }
    return 0;
  }
};

const Registered<Subcommand> kDraw(
    {"draw",
     "Print random shapes for the tuned kernels, for bench --cases",
     define<DrawFlags>,
     {.usage = {"[OPTIONS] [FAMILY...]"},
      .examples = {"warpwatch draw Sgemm --count=20 > cases.txt",
                   "warpwatch draw --seed=1 | build/bench --cases=-"},
      .statuses = {"0  they were printed", "2  bad usage"}}});

}  // namespace
}  // namespace warpwatch
