#include "command/rendering/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command/explain/environment.h"
#include "command/findings/run_summary.h"
#include "command/rendering/page_template.h"
#include "command/rendering/render.h"
#include "support/input_error.h"
#include "support/json.h"

namespace warpwatch {
namespace {

const char* status_name(Status status) {
  if (status == Status::kMeasured) return "measured";
  return status == Status::kFailed ? "failed" : "skipped";
}

Json describe(const Measurement& result) {
  Json row{{"name", result.name},
           {"family", result.parts.family},
           {"variant", result.parts.variant},
           {"status", status_name(result.status)},
           {"message", result.status == Status::kMeasured
                           ? fmt::to_string(fmt::join(result.labels, ", "))
                           : result.message},
           {"ns", result.value},
           {"noise", result.noise},
           {"launches", nlohmann::json(result.launches())}};
  row["axes"] = Json::array();
  for (const auto& [axis, value] : result.parts.axes)
    row["axes"].push_back(Json::array({axis, value}));
  row["counters"] = Json::object();
  for (const auto& [key, value] : result.counters) row["counters"][key] = value;
  return row;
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
  const std::vector<Measurement> results = typical_results(run);
  if (std::ranges::all_of(results, [](const Measurement& each) {
        return each.status == Status::kMeasured && std::isnan(each.value);
      })) {
    throw InputError(run.label + ": no benchmark has a real_time");
  }
  std::vector<RunFinding> findings = leading_findings(run, results);
  std::ranges::move(findings_of(run), std::back_inserter(findings));
  Report report;
  Json head{
      {"label", run.label}, {"environment", environment_of(run)}, {"warnings", warnings_of(run)}};
  for (const RunFinding& each : findings) {
    head["findings"].push_back(
        {{"text", each.text}, {"benchmark", each.benchmark}, {"family", each.family}});
    report.findings.push_back(each.sentence());
  }
  std::string rows;
  for (const Measurement& each : results) append_row(rows, describe(each));
  report.html = page("run", with_rows(head, "benchmarks", rows));
  return report;
}

std::string render_html(const Comparison& comparison) {
  return page("comparison", render_json(comparison));
}

std::string render_html(const Fleet& fleet) { return page("fleet", render_json(fleet)); }

}  // namespace warpwatch
