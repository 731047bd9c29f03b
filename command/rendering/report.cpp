#include "command/rendering/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command/analysis/explain.h"
#include "command/analysis/findings.h"
#include "command/analysis/statistics.h"
#include "command/model/series.h"
#include "command/rendering/page_template.h"
#include "command/rendering/render.h"
#include "schema/keys.h"
#include "support/input_error.h"
#include "support/json.h"
#include "support/text.h"

namespace warpwatch {
namespace {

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

std::string render_html(const Comparison& comparison) {
  return page("comparison", render_json(comparison));
}

std::string render_html(const Fleet& fleet) { return page("fleet", render_json(fleet)); }

}  // namespace warpwatch
