#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command/explain/sentence.h"
#include "command/rendering/markup.h"
#include "command/rendering/render.h"
#include "schema/trace.h"
#include "support/text.h"

namespace warpwatch {
namespace {

std::string format_value(double value, const Metric& metric) {
  if (std::isnan(value)) return "";
  return metric.is_time() ? format_seconds(value * 1e-9) : std::string(trim(format_metric(value)));
}

int colour_of(const Judged& judged) {
  if (judged.fails) return kRed;
  if (judged.verdict == Verdict::kFaster) return kGreen;
  return judged.verdict <= Verdict::kRemoved ? kYellow : 0;
}

// What stands under a benchmark's row, between its cause and its kernels.
std::vector<std::string> notes_of(const Judged& judged) {
  std::vector<std::string> lines;
  if (judged.open) lines.emplace_back("open: it may hide a regression");
  if (const std::string note = note_of(judged); !note.empty()) lines.push_back(note);
  return lines;
}

// A kernel's full name can fill the screen.
std::string shown_name(const Judged& judged, const RenderOptions& options) {
  constexpr size_t kMostBytes = 80;
  const bool is_long_kernel =
      judged.name.starts_with(kTraceKernelPrefix) && judged.name.size() > kMostBytes;
  if (options.all || !is_long_kernel || judged.short_name.empty()) return judged.name;
  return kTraceKernelPrefix + shortened(judged.short_name, kMostBytes);
}

std::vector<std::string> text_details(const Judged& judged, const RenderOptions& options) {
  std::vector<std::string> lines = notes_of(judged);
  if (!judged.cause.empty()) lines.insert(lines.begin(), without_quotes(judged.cause));
  // The kernels' full names would fill a screen.
  if (!judged.other_kernel || (options.screen.lines > 0 && !options.all)) return lines;
  for (const std::string& kernel : judged.kernels_gone) lines.push_back("- " + kernel);
  for (const std::string& kernel : judged.kernels_new) lines.push_back("+ " + kernel);
  return lines;
}

// Each with what tells it from its counterpart in bold.
std::string marked_kernels(const char* sign, const std::vector<std::string>& kernels,
                           const std::vector<std::string>& others) {
  std::string text;
  for (size_t i = 0; i < kernels.size(); ++i) {
    const std::string& other = kernels.size() == others.size() ? others[i] : kernels[i];
    text += "<br>";
    for (bool differs = true;
         const std::string& piece : split_at_differences(sign + kernels[i], sign + other)) {
      differs = !differs;
      // A tag, because asterisks beside a code span are not always read as emphasis.
      text += differs ? "<b>" + code(piece) + "</b>" : code(piece);
    }
  }
  return text;
}

std::string markdown_details(const Judged& judged) {
  std::string text = judged.cause.empty() ? "" : "<br>" + markdown_of(judged.cause, true);
  for (const std::string& line : notes_of(judged)) text += "<br>" + code(line);
  if (!judged.other_kernel) return text;
  return text + marked_kernels("- ", judged.kernels_gone, judged.kernels_new) +
         marked_kernels("+ ", judged.kernels_new, judged.kernels_gone);
}

std::string markdown_setting(const Comparison& comparison) {
  auto before = comparison.base_setting;
  auto after = comparison.changed_setting;
  std::string text;
  for (const auto& [key, title] :
       {std::pair{keys::kGpuName, "Card"}, {keys::kDriverVersion, "Driver"}}) {
    if (after[key].empty()) continue;
    const bool differs = !before[key].empty() && before[key] != after[key];
    text += fmt::format("{}: {}{}. ", title, differs ? code(before[key], false) + " to " : "",
                        code(after[key], false));
  }
  return text + fmt::format("Threshold: {:g}%.", comparison.threshold * 100);
}

std::string markdown_causes(const Comparison& comparison) {
  constexpr int kMostShown = 10;
  std::string text;
  for (int shown = 0; const Judged& each : comparison.benchmarks) {
    if (each.verdict != Verdict::kSlower || each.cause.empty() || ++shown > kMostShown) continue;
    text += fmt::format("- {} ({}): {}.\n", code(each.name, false), format_change(each.ratio),
                        markdown_of(each.cause, false));
  }
  return text.empty() ? "" : text + '\n';
}

// Of a trace's rows, the account has what moved its total. So only those few stay that matter most,
// and one of those that fold together.
void keep_few_trace_rows(std::vector<const Judged*>& rows) {
  constexpr size_t kMostRows = 4;
  const auto parts = std::ranges::stable_partition(
      rows, [](const Judged* row) { return row->role != Role::kTracePart; });
  std::ranges::stable_sort(parts, std::greater(), [](const Judged* row) {
    return std::tuple(row->fails, row->open, std::abs(row->time_added()));
  });
  std::set<std::string> names;
  std::erase_if(rows, [&](const Judged* row) {
    return row->role == Role::kTracePart &&
           (names.size() == kMostRows || !names.insert(row->short_name).second);
  });
}

// The few worst estimates beyond the threshold are shown even where noise would explain them.
std::vector<const Judged*> shown(const Comparison& comparison, const RenderOptions& options) {
  constexpr int kWorstUnsureShown = 3;
  std::vector<const Judged*> rows;
  constexpr size_t kTooFewToFold = 5;
  const bool few = comparison.count(Verdict::kUnsure) <= kTooFewToFold;
  int unsure = 0;
  for (const Judged& each : comparison.benchmarks) {
    const bool among_worst =
        each.verdict == Verdict::kUnsure && each.role != Role::kStartUp &&
        (few || (++unsure <= kWorstUnsureShown && each.worsening > std::log1p(each.threshold)));
    if (options.all || among_worst || !each.is_unremarkable()) rows.push_back(&each);
  }
  if (!options.all) keep_few_trace_rows(rows);
  return rows;
}

// The mean of a family of one is in its row already.
std::vector<FamilyMean> shown_means(std::vector<FamilyMean> means) {
  std::erase_if(means, [](const FamilyMean& mean) { return mean.benchmarks == 1; });
  return means;
}

std::string folded_line(const Comparison& comparison, const std::vector<const Judged*>& rows) {
  std::vector<std::string> parts;
  size_t others = comparison.benchmarks.size() - rows.size();
  for (const auto& [verdict, what] : {std::pair{Verdict::kSame, "unchanged"},
                                      {Verdict::kUnsure, "unsure but within their noise"},
                                      {Verdict::kSkipped, "skipped on both sides"}}) {
    const size_t folded =
        comparison.count(verdict) - std::ranges::count(rows, verdict, &Judged::verdict);
    others -= folded;
    if (folded > 0) parts.push_back(fmt::format("{} {}", folded, what));
  }
  if (others > 0) parts.insert(parts.begin(), fmt::format("{} that changed less", others));
  return parts.empty()
             ? ""
             : fmt::format("Not shown: {} (--all shows them).\n\n", fmt::join(parts, ", "));
}

std::string lines_of_means(const std::vector<FamilyMean>& means) {
  constexpr size_t kWidth = 100;
  std::string text;
  std::string line = "Geometric mean by family:";
  for (const auto& [family, ratio, count] : means) {
    const std::string entry =
        fmt::format("  {} {} ({})", printable(family), format_change(ratio), count);
    if (line.size() + entry.size() > kWidth) text += std::exchange(line, "") + '\n';
    line += entry;
  }
  return means.empty() ? "" : text + line + "\n\n";
}

constexpr std::string_view kTableColumns = "{} {:>8} {:>19} {:>9} {:>9}  {}\n";

std::string table_lines(const Judged& row, const Metric& metric, const RenderOptions& options) {
  constexpr size_t kMostOfATracesLine = 200;
  const std::string name = printable(shown_name(row, options));
  constexpr size_t kColumnOfName = 58;
  const bool is_apart =
      options.screen.columns > 0 && kColumnOfName + name.size() > options.screen.columns;
  std::string lines = fmt::format(
      kTableColumns, paint(fmt::format("{:<7}", name_of(row.verdict)), colour_of(row), options),
      format_change(row.ratio), format_interval(row), format_value(row.base, metric),
      format_value(row.changed, metric), is_apart ? "\n  " + name : name);
  const size_t most = row.role == Role::kTracePart && !options.all ? kMostOfATracesLine : SIZE_MAX;
  for (const std::string& line : text_details(row, options))
    lines += fmt::format("{:10}{}\n", "", printable(shortened(line, most)));
  return lines;
}

}  // namespace

std::vector<std::string> wall_lines(const Comparison& comparison) {
  std::vector<std::string> lines;
  for (const WallChange& change : comparison.wall) {
    lines.push_back(change.headline);
    for (const AccountEntry& each : change.entries) {
      const std::string time =
          (each.nanoseconds < 0 ? "-" : "+") + format_seconds(std::abs(each.nanoseconds) * 1e-9);
      lines.push_back(fmt::format("{:<8}  {}", time, each.text));
    }
  }
  return lines;
}

std::string render_table(const Comparison& comparison, const RenderOptions& options) {
  std::string out = fmt::format("base: {}\nnew:  {}\n", printable(comparison.base_label),
                                printable(comparison.changed_label));
  if (comparison.metric.key != Metric().key)
    out += fmt::format("metric: {}\n", printable(comparison.metric.key));
  for (const auto& [key, base, changed] : comparison.environment) {
    out += printable(fmt::format("  {}: {} -> {}", key, base, changed)) + '\n';
  }
  out += warning_lines(comparison.warnings, options);
  out += '\n';

  for (const auto& lines : {wall_lines(comparison), comparison.account}) {
    for (const std::string& line : lines) out += printable(line) + '\n';
    if (!lines.empty()) out += '\n';
  }

  std::string ending =
      lines_of_means(shown_means(comparison.families)) + evidence_of(comparison) + '\n';
  for (const std::string& line : caveats_of(comparison)) ending += printable(line) + '\n';
  const std::string conclusion =
      paint(comparison.summary(), colour_of(comparison.conclusion()), options) + '\n';
  if (!options.ends_with_conclusion) ending += conclusion;
  if (!comparison.results_folder.empty())
    ending += fmt::format("Raw results: {}\n", printable(comparison.results_folder));
  if (!comparison.reproduce.empty())
    ending += fmt::format("To reproduce the worst:\n{}\n",
                          wrapped_command(comparison.reproduce, options.screen.columns));
  if (options.ends_with_conclusion) ending += conclusion;

  // The worst few are shown however small the screen is.
  constexpr size_t kFewestRows = 3;
  constexpr size_t kLinesAroundRows = 5;
  const auto height_of = [&](const std::string& text) {
    return static_cast<size_t>(std::ranges::count(wrapped(text, options.screen.columns), '\n'));
  };
  auto rows = shown(comparison, options);
  const size_t worth_showing = rows.size();
  if (!rows.empty())
    out += fmt::format(kTableColumns, "verdict", "change", "interval", "base", "new", "benchmark");
  for (size_t place = 0; place < rows.size(); ++place) {
    const std::string lines = table_lines(*rows[place], comparison.metric, options);
    const bool has_to_fit = options.screen.lines > 0 && !options.all && place >= kFewestRows;
    if (has_to_fit && height_of(out) + height_of(lines) + height_of(ending) + kLinesAroundRows >
                          options.screen.lines) {
      rows.resize(place);
      break;
    }
    out += lines;
  }
  if (rows.size() < worth_showing)
    return out +
           fmt::format("\nNot shown: {} more (--all shows them).\n\n",
                       comparison.benchmarks.size() - rows.size()) +
           ending;
  return out + (rows.empty() ? "" : "\n") + folded_line(comparison, rows) + ending;
}

std::string render_markdown(const Comparison& comparison, const RenderOptions& options) {
  std::string out =
      fmt::format("### {}\n\n{}\n\n{}{} of {} against {}. {}\n\n", comparison.summary(),
                  markdown_setting(comparison), markdown_causes(comparison),
                  code(comparison.metric.key, false), code(comparison.changed_label, false),
                  code(comparison.base_label, false), evidence_of(comparison));
  for (const auto& lines : {wall_lines(comparison), comparison.account, caveats_of(comparison)}) {
    for (const std::string& line : lines) out += fmt::format("- {}\n", code(line, false));
  }
  out += '\n';
  out += markdown_warnings(comparison.warnings);
  if (!comparison.environment.empty()) {
    out += "| environment | base | new |\n|---|---|---|\n";
    for (const auto& [key, base, changed] : comparison.environment)
      out += fmt::format("| {} | {} | {} |\n", code(key), code(base), code(changed));
    out += '\n';
  }

  const auto rows = shown(comparison, options);
  if (!rows.empty())
    out += "| verdict | change | interval | base | new | benchmark |\n|---|--:|--:|--:|--:|---|\n";
  for (const Judged* row : rows) {
    out += fmt::format(
        "| {0}{1}{0} | {2} | {3} | {4} | {5} | {6}", row->fails || row->open ? "**" : "",
        name_of(row->verdict), format_change(row->ratio), format_interval(*row),
        format_value(row->base, comparison.metric), format_value(row->changed, comparison.metric),
        code(shown_name(*row, options)));
    out += markdown_details(*row) + " |\n";
  }
  out += (rows.empty() ? "" : "\n") + folded_line(comparison, rows);

  const std::vector<FamilyMean> means = shown_means(comparison.families);
  if (!means.empty()) out += "| family | geometric mean | benchmarks |\n|---|--:|--:|\n";
  for (const auto& [family, ratio, count] : means)
    out += fmt::format("| {} | {} | {} |\n", code(family), format_change(ratio), count);
  if (!comparison.results_folder.empty())
    out += fmt::format("\nRaw results: {}\n", code(comparison.results_folder, false));
  if (!comparison.reproduce.empty())
    out += fmt::format("\nTo reproduce the worst:\n\n    {}\n",
                       printable_command(comparison.reproduce));
  return out;
}

}  // namespace warpwatch
