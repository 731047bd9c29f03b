#include "command/rendering/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command/analysis/evidence.h"
#include "command/analysis/explain.h"
#include "command/analysis/findings.h"
#include "command/analysis/history.h"
#include "command/analysis/machines.h"
#include "command/analysis/statistics.h"
#include "command/rendering/page_template.h"
#include "command/rendering/render.h"
#include "schema/keys.h"
#include "support/input_error.h"
#include "support/json.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr size_t kMostShiftFindings = 20;

// The page's script draws everything from `data`, as text and never as markup.
std::string page(std::string_view kind, const std::string& data) {
  constexpr std::string_view kMarker = "@DATA@";
  const std::string_view frame = page_template();
  const size_t marker = frame.find(kMarker);
  std::string html = fmt::format(R"({}{{"kind":"{}","data":)", frame.substr(0, marker), kind);
  for (const char character : data) {
    // Without '<', no name can end the script element.
    if (character == '<') {
      html += "\\u003c";
    } else {
      html += character;
    }
  }
  return html.append("}").append(frame.substr(marker + kMarker.size()));
}

const char* status_name(Status status) {
  if (status == Status::kMeasured) return "measured";
  return status == Status::kFailed ? "failed" : "skipped";
}

Json describe(std::string_view name, const Series& series) {
  const Measurement& first = *series.representative;
  const ParsedName& parsed = first.parts;
  Json row{
      {"name", name},
      {"family", parsed.family},
      {"variant", parsed.variant},
      {"status", status_name(first.status)},
      {"message", first.status == Status::kMeasured ? fmt::to_string(fmt::join(first.labels, ", "))
                                                    : first.message},
      {"kernels", Json::array()}};
  for (const KernelLaunch& kernel : first.kernels) row["kernels"].push_back(kernel.describe());
  row["axes"] = Json::array();
  for (const auto& [axis, value] : parsed.axes) row["axes"].push_back(Json::array({axis, value}));
  row["counters"] = Json::object();
  for (const auto& [key, value] : first.counters) row["counters"][key] = value;

  const std::vector<double> values =
      first.status == Status::kMeasured ? series.values() : std::vector<double>();
  const double centre = median(values);
  row["ns"] = centre;
  // Between processes if there are several, and otherwise within the one.
  const double spread = row["counters"].value(keys::kSpread, 0.0);
  row["noise"] =
      values.size() > 1 ? robust_deviation(values) / centre : std::max(first.noise, spread / 1.349);
  return row;
}

std::string overview(const std::vector<Aligned>& benchmarks, const Run& run) {
  const auto count = [&](Status status) {
    return std::ranges::count_if(benchmarks,
                                 [&](const Aligned& each) { return each.runs[0].is(status); });
  };
  return fmt::format("{} benchmarks from {} {}: {} failed and {} were skipped.", benchmarks.size(),
                     run.processes.size(), run.processes.size() == 1 ? "process" : "processes",
                     count(Status::kFailed), count(Status::kSkipped) + count(Status::kNoGpu));
}

std::string changes_between(const Run& earlier, const Run& later) {
  std::vector<std::string> changes;
  for (const auto& [key, base, changed] : environment_changes(earlier, later))
    changes.push_back(fmt::format("{} {} to {}", key, base, changed));
  return fmt::to_string(fmt::join(changes, "; "));
}

void require_times(const std::vector<Aligned>& benchmarks, const std::string& label) {
  const auto says_something = [](const Series& series) {
    return series.representative != nullptr &&
           (!series.is(Status::kMeasured) || !series.values().empty());
  };
  if (std::ranges::none_of(benchmarks, [&](const Aligned& each) {
        return std::ranges::any_of(each.runs, says_something);
      })) {
    throw InputError(label + ": no benchmark has a real_time");
  }
}

}  // namespace

Report report_run(const Run& run) {
  const std::vector<Aligned> benchmarks = align({&run});
  require_times(benchmarks, run.label);
  std::vector<std::string> findings = findings_of(run);
  const auto unverified = std::ranges::count_if(benchmarks, [](const Aligned& each) {
    return std::ranges::count(each.runs[0].representative->labels, kUnverifiedLabel) > 0;
  });
  if (unverified > 0)
    findings.insert(findings.begin(), fmt::format("{} of the results are unverified.", unverified));
  if (run.settings(keys::kLoad).contains(kSustained))
    findings.insert(findings.begin(), "Times on the device clock are under sustained load.");
  findings.insert(findings.begin(), overview(benchmarks, run));
  std::string rows;
  for (const auto& [name, series] : benchmarks) append_row(rows, describe(name, series[0]));
  const Json head{{"label", run.label},
                  {"environment", environment_of(run)},
                  {"warnings", warnings_of(run)},
                  {"findings", findings}};
  return {page("run", with_rows(head, "benchmarks", rows)), findings};
}

Report report_history(const std::vector<Run>& runs, double threshold) {
  std::vector<const Run*> pointers;
  Json described = Json::array();
  for (const Run& run : runs) {
    described.push_back(
        {{"label", run.label},
         {"date", environment_of(run)[keys::kDate]},
         {"changes", pointers.empty() ? "" : changes_between(*pointers.back(), run)}});
    pointers.push_back(&run);
  }
  require_one_load(pointers);
  const std::vector<Aligned> benchmarks = align(pointers);
  require_times(benchmarks, runs.at(0).label);

  std::string rows;
  std::vector<std::pair<double, std::string>> moves;
  size_t shifted = 0;
  for (const auto& [name, series] : benchmarks) {
    std::vector<double> values;
    std::vector<double> noises;
    for (const Series& each : series) {
      values.push_back(each.is(Status::kMeasured) ? median(each.values()) : NAN);
      if (values.back() > 0)
        noises.push_back(noise_hints(each).assumed / std::sqrt(each.measurements.size()));
    }
    Json row{{"name", name}, {"values", values}, {"shifts", Json::array()}};
    for (const Shift& shift : find_shifts(values, threshold, median(noises))) {
      row["shifts"].push_back(
          {{"run", shift.run}, {"ratio", shift.ratio}, {"gradual", shift.gradual}});
      moves.emplace_back(
          shift.ratio,
          fmt::format("{} {} by {:+.1f}%{} {}.", name, shift.gradual ? "crept" : "shifted",
                      (shift.ratio - 1) * 100, shift.gradual ? ", passing the threshold at" : " at",
                      runs[shift.run].label));
    }
    if (!row["shifts"].empty()) ++shifted;
    append_row(rows, row);
  }
  std::ranges::sort(moves, std::greater());
  moves.resize(std::min(moves.size(), kMostShiftFindings));
  std::vector<std::string> findings{
      fmt::format("{} of {} benchmarks moved by more than {:g}% over {} runs.", shifted,
                  benchmarks.size(), threshold * 100, runs.size())};
  for (auto& [ratio, text] : moves) findings.push_back(std::move(text));
  return {
      page("history", with_rows({{"runs", described}, {"findings", findings}}, "benchmarks", rows)),
      findings};
}

std::string render_html(const Comparison& comparison) {
  return page("comparison", render_json(comparison));
}

std::string render_html(const Fleet& fleet) { return page("fleet", render_json(fleet)); }

}  // namespace warpwatch
