#include "command/subcommands/commands.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "command/analysis/explain.h"
#include "command/formats/reader.h"
#include "command/rendering/render.h"
#include "command/rendering/report.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultPolicy = "warpwatch.toml";
constexpr size_t kMostPolicyBytes = size_t{1} << 20;

Metric metric_from(const JudgingFlags& flags) {
  // The JSON does not mark rates, so their names have to.
  static const Pattern rate(
      "per_sec|/s$|[Rr]ate$|[Ff][Ll][Oo][Pp]/?[Ss]|[Tt]hroughput|[Bb]andwidth|roofline_share");
  return {flags.metric,
          flags.better.empty() ? rate.matches(flags.metric) : flags.better == "higher"};
}

JudgeOptions judge_options(const JudgingFlags& flags) {
  JudgeOptions options{.metric = metric_from(flags), .filter = Pattern(flags.filter)};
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

void check_output(const std::string& out, const std::vector<std::string>& inputs) {
  if (out.empty()) return;
  require_writable(out);
  for (const std::string& input : inputs) {
    std::error_code missing;
    for (const fs::path& file :
         fs::is_directory(input, missing) ? result_files(input) : std::vector<fs::path>{input}) {
      if (fs::equivalent(file, out, missing))
        throw InputError(fmt::format("--out={} would write over an input", out));
    }
  }
}

std::string render(const Comparison& comparison, const JudgingFlags& flags) {
  const std::string extension = fs::path(flags.out).extension();
  const auto wants = [&](const char* format, const char* usual_extension) {
    return flags.format.empty() ? extension == usual_extension : flags.format == format;
  };
  if (wants("markdown", ".md")) return render_markdown(comparison, {.all = flags.all});
  if (wants("json", ".json")) return render_json(comparison);
  if (wants("csv", ".csv")) return render_csv(comparison);
  if (wants("html", ".html")) return render_html(comparison);
  return render_table(comparison, {flags.out.empty() && terminal_has_colour(), flags.all});
}

int deliver(const Comparison& comparison, const JudgingFlags& flags) {
  if (flags.out.empty()) {
    fmt::print("{}", render(comparison, flags));
  } else {
    replace_file(flags.out, render(comparison, flags));
    fmt::print(stderr, "{}\n", comparison.summary());
  }
  return comparison.fails() ? 1 : 0;
}

// A folder's runs are in the order of their dates, if all have one.
std::vector<Run> read_history(const std::vector<std::string>& paths) {
  std::vector<Run> runs;
  for (const std::string& path : paths) {
    if (paths.size() > 1) {
      runs.push_back(read_run(path));
      continue;
    }
    for (const fs::path& file : result_files(path)) {
      runs.push_back(read_run(file));
      runs.back().label = file.filename();
    }
    const auto date = [](const Run& run) {
      const auto& context = run.processes.at(0).context;
      return context.contains("date") ? context.at("date") : "";
    };
    if (std::ranges::count(runs, "", date) == 0) std::ranges::stable_sort(runs, {}, date);
  }
  return runs;
}

}  // namespace

int run_compare(const std::string& base, const std::string& changed, const JudgingFlags& flags) {
  if (base == "-" && changed == "-") throw InputError("only one side can be standard input");
  const JudgeOptions options = judge_options(flags);
  check_output(flags.out, {base, changed, flags.policy});
  const auto compare = [&] {
    const ReadOptions reading{options.metric};
    auto base_run = std::async(std::launch::async, [&] { return read_run(base, reading); });
    const Run changed_run = read_run(changed, reading);
    return judge(base_run.get(), changed_run, options);
  };
  return deliver(compare(), flags);
}

int run_gate(GateOptions options, const JudgingFlags& flags) {
  options.judging = judge_options(flags);
  check_output(flags.out, {options.base.program, options.head.program, flags.policy});
  for (const auto& [name, value] : {std::pair{"threshold", flags.threshold},
                                    {"policy", flags.policy},
                                    {"better", flags.better},
                                    {"metric", flags.metric == Metric().key ? "" : flags.metric}}) {
    if (!value.empty()) options.judging_flags.push_back(fmt::format("--{}={}", name, value));
  }
  if (options.results.empty()) {
    options.results = fmt::format("warpwatch-results/{:%Y%m%d-%H%M%S}-{}",
                                  fmt::gmtime(std::time(nullptr)), getpid());
  }
  return deliver(gate(options), flags);
}

int run_report(const std::vector<std::string>& files, const JudgingFlags& flags) {
  const JudgeOptions options = judge_options(flags);
  check_output(flags.out, files);
  Report report;
  if (files.size() == 2) {
    const Comparison comparison = judge(read_run(files[0]), read_run(files[1]), options);
    report = {render_html(comparison), {comparison.summary(), comparison.evidence()}};
  } else if (files.size() == 1 &&
             (!fs::is_directory(files[0]) || result_files(files[0]).size() == 1)) {
    report = report_run(read_run(files[0], {.keep_counters = true}));
  } else {
    report = report_history(read_history(files), options.policy.limits.threshold);
  }
  if (!flags.out.empty()) replace_file(flags.out, report.html);
  for (const std::string& finding : report.findings) fmt::print("{}\n", printable(finding));
  return 0;
}

std::map<std::string, std::string> parse_environment(const std::vector<std::string>& settings) {
  std::map<std::string, std::string> environment;
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw InputError(fmt::format("'{}' is not of the form NAME=VALUE", setting));
    environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  return environment;
}

}  // namespace warpwatch
