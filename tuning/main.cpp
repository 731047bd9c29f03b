// Times the plans of the tuned kernels, and fits the costs by which they are chosen.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <random>

#include "support/files.h"
#include "support/input_error.h"
#include "support/median.h"
#include "support/summary.h"
#include "tuning/fit.h"
#include "tuning/table.h"

namespace warpwatch::tuning {
namespace {

constexpr size_t kMostBytes = size_t{2} << 30;
constexpr size_t kOneHeldOutIn = 5;
// With fewer, the costs would follow these shapes and no others.
constexpr size_t kFewestOfAFamily = 50;
// The suite's own shapes are the ones that get quoted, and a draw has few that are so large.
constexpr double kWeightOfDefault = 15;

struct Flags {
  std::string cases, timings;
  std::filesystem::path tables;
  double within = 2;
  double seconds = 480;
};

void print_regrets(const std::string& title, const Shapes& shapes, const Costs& costs) {
  std::map<std::string, std::vector<double>> by_family;
  for (const TimedShape* each : shapes)
    by_family[each->shape.family].push_back(100 * regret(*each, costs));
  fmt::print("{}, the choice is behind the best plan by:\n", title);
  for (auto& [family, regrets] : by_family) {
    std::ranges::sort(regrets);
    fmt::print(
        "  {:5} {:.1f}% on average, {:.1f}% at the 90th percentile and {:.0f}% at worst, of {} "
        "shapes\n",
        family, arithmetic_mean(regrets), quantile(regrets, 0.9), regrets.back(), regrets.size());
  }
}

void time_shapes(const Flags& flags) {
  std::vector<Shape> shapes = read_shapes(flags.cases);
  require_writable(flags.timings);
  // So that every family has its share when the time is up.
  std::ranges::shuffle(shapes, std::mt19937(shapes.size()));
  const std::vector<Shape> defaults = default_shapes();
  shapes.insert(shapes.begin(), defaults.begin(), defaults.end());
  count_gpus();
  Gpu gpu(0);
  Timings timings{gpu.card().name};
  WARPWATCH_CHECK(find_limits(gpu.card().multiprocessors, timings.card));
  const Costs& costs = costs_for(timings.card.architecture);
  std::ofstream out(flags.timings);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out << card_line(timings);
  const double start = steady_seconds();
  for (size_t i = 0; i < shapes.size() && steady_seconds() - start < flags.seconds; ++i) {
    if (i % 100 == 0)
      fmt::print(stderr, "Shape {} of {}, after {:.0f} s\n", i + 1, shapes.size(),
                 steady_seconds() - start);
    TimedShape timed{shapes[i], plans_of(shapes[i], timings.card)};
    try {
      timed.times = time_plans(*timed.plans, costs, flags.within, gpu);
    } catch (const OutOfMemory& reason) {
      fmt::print(stderr, "A shape is left out: {}\n", reason.what());
      continue;
    }
    out << shape_line(timed) << std::flush;
    timings.shapes.push_back(std::move(timed));
  }
  Shapes all;
  for (const TimedShape& each : timings.shapes) all.push_back(&each);
  print_regrets("With the built-in costs", all, costs);
}

void fit_table(const Flags& flags) {
  Timings timings = parse_timings(read_text(flags.timings, kMostBytes), flags.timings);
  const auto names = cost_names(read_text(flags.tables / "sm_90.inc", kMostBytes));
  const auto path = flags.tables / fmt::format("sm_{}.inc", timings.card.architecture);
  require_writable(path);
  Shapes fitted;
  Shapes held_out;
  std::map<std::string, size_t> counts{{"Conv", 0}, {"Dgemm", 0}, {"Sgemm", 0}};
  const std::vector<Shape> defaults = default_shapes();
  for (TimedShape& each : timings.shapes) {
    const bool is_default = std::ranges::count(defaults, each.shape) > 0;
    if (is_default) each.weight = kWeightOfDefault;
    const bool is_held_out = ++counts[each.shape.family] % kOneHeldOutIn == 0 && !is_default;
    (is_held_out ? held_out : fitted).push_back(&each);
  }
  for (const auto& [family, count] : counts) {
    if (count < kFewestOfAFamily) {
      throw InputError(fmt::format("{} has {} shapes of {}, and a fit needs {}", flags.timings,
                                   count, family, kFewestOfAFamily));
    }
  }
  const Costs& start = costs_for(timings.card.architecture);
  print_regrets("On the held-out shapes, with the built-in costs", held_out, start);
  const Costs costs = rounded(fit_costs(fitted, start));
  print_regrets("With the fitted costs", held_out, costs);
  std::vector<std::string> idle;
  for (const size_t place : idle_costs(fitted, costs)) idle.push_back(names[place]);
  if (!idle.empty()) fmt::print("These costs are idle: {}\n", fmt::join(idle, ", "));
  replace_file(path, table_text(names, costs,
                                fmt::format("Written by scripts/tune, from {} shapes on an {}.",
                                            fitted.size(), timings.card_name)));
  fmt::print("Wrote {}\n", path.string());
}

int run_tune(int argc, char** argv) {
  CLI::App app("Tunes the choice among the tuned kernels' plans. scripts/tune runs both steps.");
  Flags flags;
  CLI::App* time =
      app.add_subcommand("time", "Time the plans of the default shapes and of others, on the GPU");
  time->add_option("CASES", flags.cases, "As warpwatch draw prints them")->required();
  time->add_option("TIMINGS", flags.timings, "The file to write")->required();
  time->add_option("--within", flags.within,
                   "Time few of the plans that cost over so many times the least (default 2)")
      ->check(CLI::Range(1.0, 1e9));
  time->add_option("--seconds", flags.seconds, "Start no shape after this long (default 480)")
      ->check(CLI::PositiveNumber);
  CLI::App* fit = app.add_subcommand("fit", "Fit the costs to those timings; needs no GPU");
  fit->add_option("TIMINGS", flags.timings, "A file, or - for standard input")->required();
  fit->add_option("TABLES", flags.tables, "The folder kernels/costs")->required();
  app.require_subcommand(1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  (time->parsed() ? time_shapes : fit_table)(flags);
  return 0;
}

}  // namespace
}  // namespace warpwatch::tuning

int main(int argc, char** argv) {
  try {
    return warpwatch::tuning::run_tune(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tune: %s\n", warpwatch::in_words(error));
    return 2;
  }
}
