#pragma once

#include <string>

#include "command/bisect/bisect.h"
#include "command/diff/code_diff.h"
#include "command/explain/wording.h"
#include "command/fleet/fleet.h"
#include "command/rendering/terminal.h"

namespace warpwatch {

struct RenderOptions {
  bool colour = false;
  bool all = false;  // Do not fold the unchanged rows away.
  Screen screen = {};
  bool ends_with_conclusion = false;
};

std::set<std::string_view> codes_of(const Reasons& reasons);
// Those about the whole, and those by which rows fail or are open.
std::set<std::string_view> codes_of(const Comparison& comparison);

// Each total of wall time, with the causes of its change.
std::vector<std::string> wall_lines(const Comparison& comparison);
std::string render_table(const Comparison& comparison, const RenderOptions& options);
std::string render_markdown(const Comparison& comparison, const RenderOptions& options);
std::string render_json(const Comparison& comparison);
std::string render_csv(const Comparison& comparison);

std::string render_table(const Fleet& fleet, const RenderOptions& options);
std::string render_markdown(const Fleet& fleet, const RenderOptions& options);
std::string render_json(const Fleet& fleet);
std::string render_csv(const Fleet& fleet);

std::string render_table(const CodeDiff& diff, const RenderOptions& options);
std::string render_markdown(const CodeDiff& diff, const RenderOptions& options);
std::string render_json(const CodeDiff& diff);
std::string render_csv(const CodeDiff& diff);

std::string render_table(const Bisection& bisection, const RenderOptions& options);
std::string render_markdown(const Bisection& bisection, const RenderOptions& options);
std::string render_json(const Bisection& bisection);
std::string render_csv(const Bisection& bisection);

}  // namespace warpwatch
