#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "command/explain/explain.h"
#include "command/formats/reader.h"
#include "command/history/tracks.h"
#include "command/rendering/render.h"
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

// Files are a history only if they measure the same things on the same machine, time after time.
// Otherwise they are the parts of one run, which `paths` hold.
Report report_runs(std::vector<Run> runs, const std::vector<std::string>& paths,
                   const JudgeOptions& options) {
  const size_t count = runs.size();
  const Tracks tracks = split_into_tracks(std::move(runs));
  if (tracks.has_history() || (tracks.machines_differ && count > 1))
    return report_history(tracks, count, options);
  Run whole = read_run(paths[0], {.keep_counters = true});
  for (const std::string& path : paths | std::views::drop(1))
    std::ranges::move(read_run(path, {.keep_counters = true}).processes,
                      std::back_inserter(whole.processes));
  return report_run(whole);
}

// A fleet is known by its cards alone, so that it never has to be in memory whole.
Report report_folder(const std::string& folder, const JudgeOptions& options) {
  const FleetRecords records = read_fleet(folder, options.metric);
  std::set<std::string> uuids;
  for (const CardRecord& card : records.cards) uuids.insert(card.setting(keys::kGpuUuid));
  uuids.erase("");
  const Fleet fleet =
      2 * uuids.size() > records.cards.size() ? judge_fleet({}, records, options) : Fleet();
  if (!fleet.compares_any()) return report_runs(read_folder(folder), {folder}, options);
  return {page("fleet", render_json(fleet)),
          {fmt::format("The machines differ, so these {} are a fleet, and no history.",
                       counted(uuids.size(), "card")),
           fleet.summary()}};
}

struct ReportFlags {
  std::vector<std::string> files;
  std::string out;
  JudgingFlags judging;

  void add_to(CLI::App& command) {
    command.add_option("FILE", files, "One run; two to compare; more, or a folder, for a history")
        ->required()
        ->take_all();
    command.add_option("--out", out, "The HTML file; without it, only the findings print")
        ->type_name("FILE");
    add_policy_flags(command, judging);
  }

  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    const JudgeOptions options = judge_options(judging);
    check_outputs({out}, files);
    Report report;
    if (files.size() == 2) {
      const Comparison comparison = compare(read_run(files[0]), read_run(files[1]), options);
      report = {page("comparison", render_json(comparison)),
                {comparison.summary(), evidence_of(comparison)}};
      std::ranges::move(wall_lines(comparison), std::back_inserter(report.findings));
      std::ranges::move(caveats_of(comparison), std::back_inserter(report.findings));
    } else if (files.size() == 1 && fs::is_directory(files[0])) {
      report = report_folder(files[0], options);
    } else if (files.size() == 1) {
      report = report_run(read_run(files[0], {.keep_counters = true}));
    } else {
      std::vector<Run> runs(files.size());
      std::ranges::transform(files, runs.begin(),
                             [](const std::string& file) { return read_run(file); });
      report = report_runs(std::move(runs), files, options);
    }
    if (!out.empty()) replace_file(out, report.html);
    for (const std::string& warning : report.warnings)
      fmt::print(stderr, "warning: {}\n", printable(warning));
    for (const std::string& finding : report.findings) fmt::print("{}\n", printable(finding));
    return 0;
  }
};

const Registered<Subcommand> kReport({"report",
                                      "Show a run, a comparison or a history",
                                      define<ReportFlags>,
                                      {.usage = {"[OPTIONS] FILE..."},
                                       .examples = {"warpwatch report trace.json --out=trace.html",
                                                    "warpwatch report nightly/ --out=history.html"},
                                       .statuses = {"0  the report was made, whatever it shows",
                                                    "2  bad usage or input"}}});

}  // namespace
}  // namespace warpwatch
