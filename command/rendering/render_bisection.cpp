#include <fmt/format.h>

#include "command/explain/sentence.h"
#include "command/rendering/markup.h"
#include "command/rendering/render.h"
#include "support/json.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr size_t kMostReadingsShown = 5;

// A heading and the lines below it, with the user's text in quotes.
struct Section {
  std::string heading;
  std::vector<std::string> lines;
};

std::vector<std::string> lines_of(const TrialResult& gate, const RenderOptions& options) {
  std::vector<std::string> lines;
  for (const Reading& each : gate.readings) {
    if (lines.size() == kMostReadingsShown && !options.all) {
      lines.push_back(
          fmt::format("and {} more (--all shows them)", gate.readings.size() - lines.size()));
      break;
    }
    lines.push_back(fmt::format("{} ({} to {}) {}{}", format_change(each.ratio),
                                format_change(each.low), format_change(each.high), quote(each.name),
                                each.cause.empty() ? "" : ": " + quote(each.cause)));
  }
  return lines;
}

std::vector<Section> sections_of(const Bisection& bisection, const RenderOptions& options) {
  const auto label = [&](size_t version) { return quote(bisection.labels[version]); };
  std::vector<Section> sections{
      {fmt::format("From {} to {}", label(0), label(bisection.labels.size() - 1)),
       lines_of(bisection.ends, options)}};
  if (!bisection.skipped.empty()) sections.push_back({"Skipped"});
  for (const auto& [version, why] : bisection.skipped)
    sections.back().lines.push_back(fmt::format("{}: {}", label(version), quote(why)));
  for (const auto& [title, steps] : {std::pair("Undone later", &bisection.undone),
                                     {"Won back", &bisection.gains},
                                     {"Culprit", &bisection.culprits}}) {
    for (const auto& [before, version, gate] : *steps) {
      const std::string which =
          version == before + 1
              ? label(version)
              : fmt::format("one of the {} from {} to {}, of which only the last runs",
                            version - before, label(before + 1), label(version));
      sections.push_back({fmt::format("{}: {}", title, which), lines_of(gate, options)});
    }
  }
  if (!bisection.rest.empty())
    sections.push_back({"Not accounted for: in steps too small to prove"});
  for (const auto& [name, ratio] : bisection.rest)
    sections.back().lines.push_back(fmt::format("{} {}", format_change(ratio), quote(name)));
  return sections;
}

Json json_of(const Reading& reading) {
  return {{"benchmark", reading.name},
          {"ratio", reading.ratio},
          {"ratio_low", reading.low},
          {"ratio_high", reading.high},
          {"cause", reading.cause}};
}

Json json_of(const TrialResult& gate) {
  Json rows = Json::array();
  for (const Reading& each : gate.readings) rows.push_back(json_of(each));
  return rows;
}

}  // namespace

std::string render_table(const Bisection& bisection, const RenderOptions& options) {
  std::string out = warning_lines(bisection.warnings, options);
  for (const auto& [heading, lines] : sections_of(bisection, options)) {
    out += printable(without_quotes(heading)) + '\n';
    for (const std::string& line : lines) out += "  " + printable(without_quotes(line)) + '\n';
    out += '\n';
  }
  return out + fmt::format("Raw results: {}\n{}\n", printable(bisection.results_folder),
                           paint(printable(bisection.summary()), colour_of(bisection.conclusion()),
                                 options));
}

std::string render_markdown(const Bisection& bisection, const RenderOptions& options) {
  std::string out = fmt::format("### {}\n\n{}\n\n", name_of(bisection.conclusion()),
                                code(bisection.summary(), false));
  out += markdown_warnings(bisection.warnings);
  for (const auto& [heading, lines] : sections_of(bisection, options)) {
    out += markdown_of(heading, false) + "\n\n";
    for (const std::string& line : lines) out += "- " + markdown_of(line, false) + '\n';
    out += '\n';
  }
  return out + fmt::format("Raw results: {}\n", code(bisection.results_folder, false));
}

std::string render_json(const Bisection& bisection) {
  const char* key = bisection.are_commits ? "commit" : "environment";
  const auto id = [&](size_t version) { return bisection.versions[version].id; };
  Json json{{"format", kFormatVersion},
            {"pass", bisection.conclusion() == Conclusion::kPass},
            {"inconclusive", bisection.conclusion() == Conclusion::kInconclusive},
            {"summary", bisection.summary()},
            {"good", id(0)},
            {"bad", id(bisection.versions.size() - 1)},
            {"regressions", json_of(bisection.ends)},
            {"skipped", Json::array()},
            {"skip_reasons", Json::object()},
            {"rest", bisection.rest},
            {"warnings", bisection.warnings},
            {"results", bisection.results_folder}};
  for (const auto& [kind, steps] : {std::pair("culprits", &bisection.culprits),
                                    {"undone", &bisection.undone},
                                    {"gains", &bisection.gains}}) {
    json[kind] = Json::array();
    for (const auto& [before, version, gate] : *steps) {
      Json step{{key, id(version)},
                {"subject", bisection.versions[version].subject},
                {"parent", id(before)},
                {"range", Json::array()}};
      for (size_t each = before + 1; each <= version; ++each) step["range"].push_back(id(each));
      step.update(json_of(gate.readings[0]));
      step.update({{"benchmarks", json_of(gate)}, {"results", gate.folder}});
      json[kind].push_back(step);
    }
  }
  for (const auto& [version, why] : bisection.skipped) {
    json["skipped"].push_back(id(version));
    json["skip_reasons"][id(version)] = why;
  }
  return dump(json, 2) + '\n';
}

std::string render_csv(const Bisection& bisection) {
  std::string out = "culprit,parent,benchmark,ratio,ratio_low,ratio_high,cause\n";
  for (const auto& [before, version, gate] : bisection.culprits) {
    for (const Reading& each : gate.readings)
      out += fmt::format("{},{},{},{:.9g},{:.9g},{:.9g},{}\n",
                         csv_text(bisection.versions[version].id),
                         csv_text(bisection.versions[before].id), csv_text(each.name), each.ratio,
                         each.low, each.high, csv_text(each.cause));
  }
  return out;
}

}  // namespace warpwatch
