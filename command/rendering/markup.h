// Colour for a terminal, and quoting for Markdown.
#pragma once

#include <string>
#include <vector>

#include "command/rendering/render.h"

namespace warpwatch {

constexpr int kRed = 31;
constexpr int kGreen = 32;
constexpr int kYellow = 33;

int colour_of(Conclusion conclusion);
// In bold, by the ANSI code; zero leaves it plain.
std::string paint(const std::string& text, int code, const RenderOptions& options);
std::string warning_lines(const std::vector<std::string>& warnings, const RenderOptions& options);

// A code span, in which nothing is markup, a link or a mention.
std::string code(std::string_view raw, bool in_table = true);
// With its quotes as code spans.
std::string markdown_of(const std::string& sentence, bool in_table);
std::string markdown_warnings(const std::vector<std::string>& warnings);

}  // namespace warpwatch
