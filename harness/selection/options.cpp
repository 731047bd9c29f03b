#include "harness/selection/options.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "harness/selection/sweep.h"
#include "schema/keys.h"
#include "support/arguments.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// Flags as typed, which are checked and converted after parsing.
struct Typed {
  std::vector<std::string> sweeps;
  std::string l2 = "flush";
  std::string load = kBurst;
  std::string precision = "0.5";
  std::string budget;
  std::string min_time;
  std::string warm_up;
  std::string colour = "auto";
  std::string time_unit = "us";
  bool dry_run = false;
};

double parse_amount(std::string_view flag, std::string_view text, std::string_view unit,
                    std::string_view valid, bool may_be_zero = false) {
  const auto value = parse_number(text.ends_with(unit) ? text.substr(0, text.size() - 1) : text);
  if (!value || *value < 0 || (*value == 0 && !may_be_zero)) {
    throw InputError(fmt::format("{}={}: expected {}", flag, text, valid));
  }
  return *value;
}

void add_own_flags(CLI::App& app, Options& options, Typed& typed) {
  app.add_option("--sweep", typed.sweeps,
                 "AXIS=V1,V2 replaces an axis's values; also LO..HI by doubling, and 64K")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  app.add_option("--cases", options.cases_file, "Run the cases listed in this file");
  app.add_flag("--quick", options.quick, "Run a subset that touches every family");
  app.add_flag("--autotune", options.autotune, "Also run the slow autotuned variants");
  app.add_option("--device", options.device, "Index of the GPU (default 0)")
      ->check(CLI::Range(0, 1023));
  app.add_flag("--require_gpu", options.require_gpu, "Exit 1 if there is no usable GPU");
  app.add_option("--l2", typed.l2, "State of L2 before a device-timed sample (default flush)")
      ->check(CLI::IsMember({"flush", "warm"}));
  app.add_option("--load", typed.load,
                 "Single calls on a cool card (burst, the default), or back to back on a hot one")
      ->check(CLI::IsMember({kBurst, kSustained}));
  app.add_flag("--no_cupti", options.no_cupti,
               "Leave out the kernels' own times, and CUPTI to another tool");
  app.add_option("--precision", typed.precision,
                 "Sample until the median is within this many percent (default 0.5)");
  app.add_option("--budget", typed.budget, "Or for this many seconds of wall time a benchmark");
  app.add_flag("--profile", options.profile, "Run each benchmark once, in an NVTX range");
  app.add_flag("--doctor", options.doctor, "Check the driver, the card and the build");
  app.add_flag("--internal_worker", options.worker)->group("");
}

void add_library_flags(CLI::App& app, Options& options, Typed& typed) {
  const auto add = [&](const std::string& name, auto& value, const char* description) {
    CLI::Option* option = nullptr;
    if constexpr (std::is_same_v<decltype(value), bool&>) {
      option = app.add_flag("--" + name, value, description);
    } else {
      option = app.add_option("--" + name, value, description);
    }
    std::string variable = name;
    for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
    return option->envname(variable)->group("Google Benchmark");
  };
  const auto formats = CLI::IsMember({"console", "json", "csv"});
  add("benchmark_filter", options.filter, "Run the names that match this regular expression");
  add("benchmark_list_tests", options.list, "Print the names and stop");
  add("benchmark_repetitions", options.repetitions, "Repeat each benchmark in this process")
      ->check(CLI::Range(1, 1'000'000));
  add("benchmark_min_time", typed.min_time, "Sample for at least 0.5s of wall time, or 100x");
  add("benchmark_min_warmup_time", typed.warm_up, "Seconds of samples to discard first");
  add("benchmark_dry_run", typed.dry_run, "Take one sample of each");
  add("benchmark_format", options.format, "Of standard output")->check(formats);
  add("benchmark_out", options.out, "Also write the results to this file");
  add("benchmark_out_format", options.out_format, "Of that file")->check(formats);
  add("benchmark_time_unit", typed.time_unit, "Of JSON and CSV (default us)")
      ->check(CLI::IsMember({"ns", "us", "ms", "s"}));
  add("benchmark_color", typed.colour, "auto, true or false");
  add("benchmark_counters_tabular", options.all_counters, "Show every counter on the console");
  app.footer(
      "Google Benchmark's other flags work too: --benchmark_report_aggregates_only,\n"
      "--benchmark_display_aggregates_only, --benchmark_enable_random_interleaving,\n"
      "--benchmark_context=KEY=VALUE.");
}

void convert_sampling_flags(const Typed& typed, Options& options) {
  options.precision =
      parse_amount("--precision", typed.precision, "%", "a percentage above 0, such as 0.5") / 100;
  if (!typed.budget.empty()) {
    options.budget_seconds = parse_amount("--budget", typed.budget, "s", "seconds above 0");
  }
  if (!typed.warm_up.empty()) {
    options.warm_up_seconds =
        parse_amount("--benchmark_min_warmup_time", typed.warm_up, "s", "seconds", true);
  }
  constexpr std::string_view kMinTimes = "seconds, such as 0.5s, or samples, such as 100x";
  if (typed.min_time.ends_with('x')) {
    const double count = parse_amount("--benchmark_min_time", typed.min_time, "x", kMinTimes);
    options.exact_samples = static_cast<size_t>(std::min(std::ceil(count), 1e9));
  } else if (!typed.min_time.empty()) {
    options.min_seconds =
        parse_amount("--benchmark_min_time", typed.min_time, "s", kMinTimes, true);
  }
  if (typed.dry_run || options.profile) {
    options.exact_samples = 1;
    options.repetitions = 1;
    options.warm_up_seconds = 0;
  }
}

// For the benchmarks that the library times itself. Before 1.8 it takes only seconds, with no unit.
std::string library_min_time(const Options& options, const Typed& typed) {
  const auto has_units = []<class State>(const State* state) {
    return requires { state->skipped(); };
  };
  const bool with_unit = has_units(static_cast<benchmark::State*>(nullptr));
  if (with_unit && options.exact_samples != 0) return fmt::format("{}x", options.exact_samples);
  const bool is_given = !typed.min_time.empty() || options.exact_samples != 0;
  return fmt::format("{}{}", is_given ? options.min_seconds : 0.5, with_unit ? "s" : "");
}

bool wants_colour(const std::string& setting) {
  if (setting == "auto") return terminal_has_colour();
  if (setting == "true" || setting == "yes" || setting == "1") return true;
  if (setting == "false" || setting == "no" || setting == "0") return false;
  throw InputError(fmt::format("--benchmark_color={}: expected auto, true or false", setting));
}

}  // namespace

SamplingRule Options::sampling_rule(Clock clock) const {
  double usual = 0.03;
  if (clock == Clock::kHost) usual = 0.05;
  if (clock == Clock::kProcess) usual = 1;
  const double budget = budget_seconds.value_or(usual);
  // Samples from one spell of the host agree, so their precision is no reason to stop early.
  const bool follows_host = clock == Clock::kHost || clock == Clock::kPlainEvents;
  return {.precision = precision,
          .budget_seconds = budget,
          .min_seconds = std::max(min_seconds, follows_host ? std::min(budget, usual) : 0),
          .exact_samples = exact_samples};
}

Options parse_options(const std::vector<std::string>& command_line) {
  Options options{.command_line = command_line};
  Typed typed;
  CLI::App app("CUDA benchmarks, verified and timed on the right clock.", command_line.at(0));
  app.allow_extras();
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_own_flags(app, options, typed);
  add_library_flags(app, options, typed);

  try {
    app.parse(for_cli11({command_line.begin() + 1, command_line.end()}));
  } catch (const CLI::CallForHelp&) {
    options.help = app.help();
    return options;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }

  for (const std::string& text : typed.sweeps) {
    const auto [axis, values] = parse_sweep(text);
    auto& all = options.sweeps[axis];
    all.insert(all.end(), values.begin(), values.end());
  }
  options.flush = typed.l2 == "flush" ? Flush::kRead : Flush::kNone;
  options.sustained = typed.load == kSustained;
  options.colour = wants_colour(typed.colour);
  convert_sampling_flags(typed, options);

  options.library_arguments = {
      command_line[0],
      "--benchmark_list_tests=false",
      "--benchmark_min_time=" + library_min_time(options, typed),
      fmt::format("--benchmark_min_warmup_time={}", options.warm_up_seconds),
      "--benchmark_time_unit=" + typed.time_unit,
      fmt::format("--benchmark_repetitions={}", options.repetitions),
      "--benchmark_out=" + options.out};
  for (const std::string& other : app.remaining()) options.library_arguments.push_back(other);
  return options;
}

}  // namespace warpwatch
