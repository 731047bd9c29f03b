#include "command/subcommands/flags.h"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "command/formats/reader.h"
#include "command/rendering/render.h"
#include "command/rendering/report.h"
#include "schema/trace.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultPolicy = "warpwatch.toml";
constexpr size_t kMostPolicyBytes = size_t{1} << 20;

Metric metric_from(const JudgingFlags& flags) {
  if (!flags.better.empty()) return {flags.metric, flags.better == "higher"};
  if (Metric{flags.metric}.is_time()) return {flags.metric};
  // The JSON does not mark rates, so their names have to.
  const std::string name = boost::to_lower_copy(flags.metric);
  const auto has = [&](const char* expression) { return Pattern(expression).matches(name); };
  const bool speed =
      has("per.?sec|/s(ec)?$|flop/"
          "?s|throughput|bandwidth|roofline_share|(^|[^a-z])(iops|fps|qps|[kmgt]i?bps)$");
  const bool trouble = has("miss|err|fault|alloc|stall|drop|fail|retr|evict|conflict");
  const bool cost =
      has("(^|[^a-z])(ns|us|ms|seconds|time|latency|cycles|relative_error)$|(workspace|peak|"
          "allocated|memory).?"
          "bytes$");
  const bool certain = (speed && !trouble && !cost) || (cost && !speed && !has("per|/"));
  return {flags.metric, speed || has("rate$"), !certain};
}

void add_threshold(CLI::App& command, JudgingFlags& flags) {
  command
      .add_option("--threshold", flags.threshold,
                  "Smallest change that counts, in percent (default 5)")
      ->type_name("PERCENT");
}

void add_policy(CLI::App& command, JudgingFlags& flags) {
  command
      .add_option("--policy", flags.policy,
                  "Policy file (default: warpwatch.toml, if there is one)")
      ->type_name("FILE");
}

template <class Result>
std::string table_on(FILE* stream, const Result& result, const JudgingFlags& flags,
                     bool ends_with_conclusion) {
  const Screen screen = screen_of(stream);
  const bool has_colour = terminal_has_colour() && isatty(fileno(stream)) != 0;
  return wrapped(render_table(result, {has_colour, flags.all, screen, ends_with_conclusion}),
                 screen.columns);
}

template <class Result>
std::string render(const Result& result, const JudgingFlags& flags, const std::string& out) {
  const std::string format = format_for(flags, out);
  if (format == "markdown") return render_markdown(result, {.all = flags.all});
  if (format == "json") return render_json(result);
  if (format == "csv") return render_csv(result);
  if (format == "html" && std::is_same_v<Result, CodeDiff>)
    return page("diff", render_json(result));
  if (format == "html")
    return page(std::is_same_v<Result, Fleet> ? "fleet" : "comparison", render_json(result));
  if (!out.empty()) return render_table(result, {.all = flags.all});
  // What is piped has the lines in the order that programs know.
  return table_on(stdout, result, flags, screen_of(stdout).columns > 0);
}

// With files to write, the verdict goes to standard error, or with --quiet only `remarks` and its
// conclusion.
template <class Result>
int write_out(const Result& result, const JudgingFlags& flags,
              const std::vector<std::string>& remarks) {
  std::vector<std::string> outs = flags.outs;
  std::erase(outs, "");
  for (const std::string& out : outs) replace_file(out, render(result, flags, out));
  if (outs.empty()) {
    fmt::print("{}", render(result, flags, ""));
  } else if (flags.quiet) {
    for (const std::string& line : remarks) fmt::print(stderr, "{}\n", printable(line));
    fmt::print(stderr, "{}\n", printable(result.summary()));
  } else {
    fmt::print(stderr, "{}", table_on(stderr, result, flags, true));
  }
  return static_cast<int>(result.conclusion());
}

}  // namespace

std::string format_for(const JudgingFlags& flags, const std::string& out) {
  static const std::map<std::string, std::string> by_extension{
      {".md", "markdown"}, {".json", "json"}, {".csv", "csv"}, {".html", "html"}};
  const auto usual = by_extension.find(fs::path(out).extension());
  const bool is_told = !flags.format.empty() && flags.outs.size() <= 1;
  return is_told || usual == by_extension.end() ? flags.format : usual->second;
}

void add_policy_flags(CLI::App& command, JudgingFlags& flags) {
  add_threshold(command, flags);
  add_policy(command, flags);
}

void add_verdict_flags(CLI::App& command, JudgingFlags& flags) {
  add_policy(command, flags);
  command
      .add_option("--filter", flags.filter,
                  "Judge only the names that match this regular expression")
      ->type_name("REGEX");
  command
      .add_option(
          "--format", flags.format,
          "table, markdown, json, csv or html (default: by the extension of --out, or table)")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"table", "markdown", "json", "csv", "html"}));
  command.add_option("--out", flags.outs, "Write to this file; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->take_all();
  command.add_flag("--quiet", flags.quiet, "With --out, print only the conclusion");
  command.add_flag("--all", flags.all, "Show what is unchanged too");
}

void add_judging_flags(CLI::App& command, JudgingFlags& flags) {
  add_threshold(command, flags);
  add_verdict_flags(command, flags);
  command.add_option("--metric", flags.metric, "real_time (default), cpu_time or a counter's name")
      ->type_name("NAME");
  command
      .add_option("--better", flags.better,
                  "Which way the metric improves (default: by its name, where that is certain)")
      ->type_name("lower|higher")
      ->check(CLI::IsMember({"lower", "higher"}));
  command.add_flag("--device-only", flags.device_only, "Of traces, judge only the time on the GPU");
}

CLI::Option* add_seconds(CLI::App& command, const std::string& name, Child::Seconds& value,
                         const std::string& description) {
  const auto take = [&value, name](const std::string& text) {
    const double seconds = parse_number(text).value_or(-1);
    if (seconds < 0)
      throw InputError(fmt::format("{}: '{}' is not a number of seconds", name, text));
    value = Child::Seconds(seconds);
  };
  return command
      .add_option_function<std::string>(
          name, take, fmt::format("{} (default {:g})", description, value.count()))
      ->type_name("SECONDS");
}

CLI::Option* add_range(CLI::App& command, Tracing& tracing) {
  const auto take = [&ranges = tracing.ranges](const std::string& name) {
    if (name.empty() || std::ranges::count(ranges, name) > 0) return;
    if (name.find('\n') != std::string::npos)
      throw InputError("--range: a name cannot have a line break");
    if (ranges.size() == kMostRanges)
      throw InputError(fmt::format("--range: at most {} can be given", kMostRanges));
    ranges.insert(std::ranges::upper_bound(ranges, name), name);
  };
  return command
      .add_option("--range", "Trace only while the NVTX range of this name is open; repeatable")
      ->type_name("NAME")
      ->each(take)
      ->take_all();
}

void add_run_flags(CLI::App& command, Patience& patience, Tracing& tracing) {
  add_seconds(command, "--timeout", patience.timeout,
              "Seconds without a result that count as a hang")
      ->check([](const std::string& text) {
        return parse_number(text) == 0.0 ? "must be above 0" : "";
      });
  add_seconds(command, "--wait-idle", patience.for_idle_cards,
              "Before each run, wait this long for other processes to leave the GPU");
  auto* flag = command.add_flag("--trace", tracing.on, "Trace any CUDA program's work on the card");
  add_range(command, tracing)->needs(flag);
}

void add_gate_flags(CLI::App& command, GateOptions& options, JudgingFlags& judging) {
  command
      .add_option("--rounds", options.schedule.most_rounds,
                  fmt::format("The most runs of a benchmark on each side (default {})",
                              options.schedule.most_rounds))
      ->type_name("N")
      ->check(CLI::Range(1, 100'000));
  Schedule& schedule = options.schedule;
  add_seconds(command, "--budget", schedule.budget, "")
      ->description(fmt::format(
          "Seconds for rerunning the undecided (default {:g}; {:g} or more for what looks slower)",
          schedule.budget.count(), schedule.share_of_suspects * schedule.budget.count()))
      ->each([&schedule](const std::string& /*seconds*/) { schedule.share_of_suspects = 1; });
  command
      .add_option("--results", options.results, "Folder for the raw results (default: a new one)")
      ->type_name("FOLDER");
  command.add_flag_callback(
      "--no-counters", [&options] { options.reads_counters = false; },
      "Do not run what got slower under Nsight Compute");
  add_run_flags(command, options.patience, options.tracing);
  add_judging_flags(command, judging);
}

void add_build_flags(CLI::App& command, BuildOptions& building) {
  command
      .add_option("--build", building.command,
                  "A shell command that builds each side, in its own copy")
      ->type_name("COMMAND");
  command
      .add_option("--builds", building.folder,
                  "Folder that keeps the copies (default: in ~/.cache/warpwatch)")
      ->type_name("FOLDER");
}

void complete_gate(GateOptions& options, const JudgingFlags& judging, const Names& rest) {
  options.flags = rest;
  options.schedule.checks_soon = options.tracing.on;
  options.schedule.announce = [](const std::string& round) { fmt::print(stderr, "{}\n", round); };
  options.tracing.device_only = judging.device_only;
  options.judging = judge_options(judging);
  check_outputs(judging.outs, {options.base.program, options.head.program, judging.policy});
}

JudgeOptions judge_options(const JudgingFlags& flags) {
  JudgeOptions options{.metric = metric_from(flags),
                       .filter = Pattern::filter(flags.filter),
                       .device_only = flags.device_only,
                       .instructions_of = ProgramCode()};
  const std::string policy =
      flags.policy.empty() && fs::exists(kDefaultPolicy) ? kDefaultPolicy : flags.policy;
  if (!policy.empty()) options.policy = parse_policy(read_text(policy, kMostPolicyBytes), policy);
  if (flags.threshold.empty()) return options;
  const auto percent = parse_number(
      flags.threshold.substr(0, flags.threshold.size() - (flags.threshold.ends_with('%') ? 1 : 0)));
  if (!percent || *percent < 0)
    throw InputError(
        fmt::format("--threshold={}: expected a percentage, such as 5", flags.threshold));
  options.policy.limits.threshold = *percent / 100;
  return options;
}

void check_outputs(const std::vector<std::string>& outs, const std::vector<std::string>& inputs) {
  for (const std::string& out : outs) {
    if (out.empty()) continue;
    require_writable(out);
    for (const std::string& input : inputs) {
      std::error_code missing;
      const auto is_out = [&](const fs::path& file) { return fs::equivalent(file, out, missing); };
      if (fs::is_directory(input, missing) ? std::ranges::any_of(result_files(input), is_out)
                                           : is_out(input))
        throw InputError(fmt::format("--out={} would write over an input", out));
    }
  }
}

int deliver(const Comparison& comparison, const JudgingFlags& flags) {
  return write_out(comparison, flags, caveats_of(comparison));
}

int deliver(const Bisection& bisection, const JudgingFlags& flags) {
  return write_out(bisection, flags, bisection.warnings);
}

int deliver(const CodeDiff& diff, const JudgingFlags& flags) {
  return write_out(diff, flags, diff.warnings);
}

int deliver(const Fleet& fleet, const JudgingFlags& flags) {
  return write_out(fleet, flags, fleet.warnings);
}

}  // namespace warpwatch
