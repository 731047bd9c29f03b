#include "command/rendering/markup.h"

#include <fmt/format.h>

#include "command/explain/sentence.h"
#include "support/text.h"

namespace warpwatch {

int colour_of(Conclusion conclusion) {
  return std::array{kGreen, kRed, kYellow}.at(static_cast<size_t>(conclusion));
}

std::string paint(const std::string& text, int code, const RenderOptions& options) {
  return options.colour && code != 0 ? fmt::format("\x1b[1;{}m{}\x1b[0m", code, text) : text;
}

std::string warning_lines(const std::vector<std::string>& warnings, const RenderOptions& options) {
  std::string lines;
  for (const std::string& each : warnings)
    lines += paint("WARNING: " + printable(each), kRed, options) + '\n';
  return lines;
}

std::string code(std::string_view raw, bool in_table) {
  std::string text;
  size_t longest = 0;
  size_t run = 0;
  for (const char character : printable(raw)) {
    run = character == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
    if (character == '|' && in_table) text += '\\';
    text += character;
  }
  return fmt::format("{0}{1}{2}{1}{0}", std::string(longest + 1, '`'),
                     longest > 0 || text.empty() ? " " : "", text);
}

std::string markdown_of(const std::string& sentence, bool in_table) {
  std::string text;
  for (bool is_quote = true; const std::string& part : parts_of(sentence)) {
    is_quote = !is_quote;
    text += is_quote ? code(part, in_table) : part;
  }
  return text;
}

std::string markdown_warnings(const std::vector<std::string>& warnings) {
  std::string quotes;
  for (const std::string& each : warnings) quotes += "> **WARNING:** " + code(each, false) + "\n\n";
  return quotes;
}

}  // namespace warpwatch
