#include <fmt/format.h>

#include <algorithm>

#include "command/formats/reader.h"
#include "command/rendering/report.h"
#include "command/subcommands/flags.h"
#include "support/files.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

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
      return context.contains(keys::kDate) ? context.at(keys::kDate) : "";
    };
    if (std::ranges::count(runs, "", date) == 0) std::ranges::stable_sort(runs, {}, date);
  }
  return runs;
}

struct ReportFlags {
  std::vector<std::string> files;
  std::string out;
  JudgingFlags judging;

  void add_to(CLI::App& command) {
    command.add_option("FILES", files, "One run; two to compare; more, or a folder, for a history")
        ->required()
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command.add_option("--out", out, "The HTML file; without it, only the findings print");
    add_threshold(command, judging);
  }

  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    const JudgeOptions options = judge_options(judging);
    check_output(out, files);
    Report report;
    if (files.size() == 2) {
      const Comparison comparison = judge(read_run(files[0]), read_run(files[1]), options);
      report = {render_html(comparison), {comparison.summary(), comparison.evidence()}};
      std::ranges::move(comparison.caveats(), std::back_inserter(report.findings));
    } else if (files.size() == 1 &&
               (!fs::is_directory(files[0]) || result_files(files[0]).size() == 1)) {
      report = report_run(read_run(files[0], {.keep_counters = true}));
    } else {
      report = report_history(read_history(files), options.policy.limits.threshold);
    }
    if (!out.empty()) replace_file(out, report.html);
    for (const std::string& finding : report.findings) fmt::print("{}\n", printable(finding));
    return 0;
  }
};

const Registered<Subcommand> kReport({"report", "Show a run, a comparison or a history",
                                      define<ReportFlags>});

}  // namespace
}  // namespace warpwatch
