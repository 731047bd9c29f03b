#include <fmt/format.h>

#include "command/explain/sentence.h"
#include "command/rendering/markup.h"
#include "command/rendering/render.h"
#include "support/json.h"
#include "support/text.h"

namespace warpwatch {
namespace {

bool is_changed(const KernelDiff& kernel) { return kernel.state != KernelDiff::State::kSame; }
bool is_worse(const KernelDiff& kernel) { return kernel.state == KernelDiff::State::kWorse; }

// For each architecture, all that fail, and some of the others that changed.
std::string sections_of(
    const CodeDiff& diff, const RenderOptions& options, const char* heading,
    const std::function<std::string(const KernelDiff&, const std::string& name)>& row_of) {
  constexpr size_t kMostRows = 20;
  constexpr size_t kMostNameBytes = 120;
  std::map<int, std::vector<const KernelDiff*>> changed;
  for (const KernelDiff& each : diff.kernels) {
    if (options.all || is_changed(each)) changed[each.architecture].push_back(&each);
  }
  std::string out;
  for (const auto& [architecture, kernels] : changed) {
    out += fmt::format(fmt::runtime(heading), architecture);
    size_t shown = 0;
    for (;
         shown < kernels.size() && (options.all || shown < kMostRows || is_worse(*kernels[shown]));
         ++shown)
      out += row_of(*kernels[shown],
                    shortened(kernels[shown]->name, options.all ? SIZE_MAX : kMostNameBytes));
    out += shown < kernels.size()
               ? fmt::format("\nNot shown: {} more (--all shows them).\n\n", kernels.size() - shown)
               : "\n";
  }
  return out;
}

}  // namespace

std::string render_table(const CodeDiff& diff, const RenderOptions& options) {
  std::string out = fmt::format("base: {}\nnew:  {}\n", printable(diff.base_label),
                                printable(diff.changed_label));
  out += warning_lines(diff.warnings, options);
  out +=
      '\n' +
      sections_of(diff, options, "sm_{}\n", [&](const KernelDiff& each, const std::string& name) {
        return fmt::format(
            "{}  {}\n{}",
            paint(fmt::format("{:<7}", each.verdict()), is_worse(each) ? kRed : 0, options),
            printable(name),
            each.cause.empty() ? "" : fmt::format("{:9}{}\n", "", printable(each.cause)));
      });
  return out + paint(diff.summary(), colour_of(diff.conclusion()), options) + '\n';
}

std::string render_markdown(const CodeDiff& diff, const RenderOptions& options) {
  std::string out =
      fmt::format("### {}\n\nThe machine code of {} against {}. Nothing was run.\n\n",
                  diff.summary(), code(diff.changed_label, false), code(diff.base_label, false));
  out += markdown_warnings(diff.warnings);
  return out +
         sections_of(diff, options, "| sm_{} | kernel |\n|---|---|\n",
                     [](const KernelDiff& each, const std::string& name) {
                       return fmt::format("| {0}{1}{0} | {2}{3} |\n", is_worse(each) ? "**" : "",
                                          each.verdict(), code(name),
                                          each.cause.empty() ? "" : "<br>" + code(each.cause));
                     });
}

std::string render_json(const CodeDiff& diff) {
  std::set<std::string> reasons;
  std::string rows;
  for (const KernelDiff& each : diff.kernels) {
    if (is_worse(each)) reasons.insert(each.losses.begin(), each.losses.end());
    append_row(rows, {{"name", each.name},
                      {"architecture", fmt::format("sm_{}", each.architecture)},
                      {"verdict", each.verdict()},
                      {"changed", is_changed(each)},
                      {"cause", each.cause},
                      {"fails", is_worse(each)},
                      {"reasons", each.losses}});
  }
  return with_rows({{"format", kFormatVersion},
                    {"pass", diff.conclusion() == Conclusion::kPass},
                    {"inconclusive", false},
                    {"summary", diff.summary()},
                    {"reasons", reasons},
                    {"base", diff.base_label},
                    {"new", diff.changed_label},
                    {"warnings", diff.warnings}},
                   "kernels", rows);
}

std::string render_csv(const CodeDiff& diff) {
  std::string out = "name,architecture,verdict,changed,fails,cause\n";
  for (const KernelDiff& each : diff.kernels) {
    out += fmt::format("{},sm_{},{},{},{},{}\n", csv_text(each.name), each.architecture,
                       each.verdict(), is_changed(each), is_worse(each), csv_text(each.cause));
  }
  return out;
}

}  // namespace warpwatch
