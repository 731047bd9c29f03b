#include <fmt/format.h>

#include <algorithm>

#include "command/explain/explain.h"
#include "command/explain/wording.h"
#include "command/formats/reader.h"
#include "command/history/tracks.h"
#include "command/rendering/report.h"
#include "command/subcommands/flags.h"
#include "support/files.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

// What is no results is left out with a warning, as in one run's folder.
std::vector<Run> read_folder(const fs::path& folder) {
  std::vector<Run> runs;
  for (const fs::path& file : result_files(folder)) {
    try {
      runs.push_back(read_run(file));
      runs.back().label = file.filename();
    } catch (const NotResults& reason) {
      fmt::print(stderr, "warning: left out {}\n", printable(reason.what()));
    }
  }
  sort_by_date(runs);
  return runs;
}

Report report_one(const fs::path& path, const JudgeOptions& options) {
  if (fs::is_directory(path)) {
    std::vector<Run> runs = read_folder(path);
    if (runs.size() > 1 && !are_one_run(runs)) return report_history(std::move(runs), options);
  }
  return report_run(read_run(path, {.keep_counters = true}));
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
    add_policy_flags(command, judging);
  }

  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    const JudgeOptions options = judge_options(judging);
    check_output(out, files);
    Report report;
    if (files.size() == 2) {
      const Comparison comparison = compare(read_run(files[0]), read_run(files[1]), options);
      report = {render_html(comparison), {comparison.summary(), evidence_of(comparison)}};
      std::ranges::move(caveats_of(comparison), std::back_inserter(report.findings));
    } else if (files.size() == 1) {
      report = report_one(files[0], options);
    } else {
      std::vector<Run> runs;
      runs.reserve(files.size());
      for (const std::string& file : files) runs.push_back(read_run(file));
      report = report_history(std::move(runs), options);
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
