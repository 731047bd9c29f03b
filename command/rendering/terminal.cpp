#include "command/rendering/terminal.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace warpwatch {
namespace {

constexpr size_t kLeastColumns = 40;

// How many bytes fill so many columns. Colour's codes and the later bytes of a character fill none.
size_t bytes_within(std::string_view text, size_t columns) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\x1b') {
      at = std::min(text.find('m', at), text.size());
    } else if ((text[at] & 0xC0) != 0x80 && columns-- == 0) {
      return at;
    }
  }
  return text.size();
}

// Where a line that does not fit ends. A word is broken only if no line has room for it.
size_t break_in(std::string_view line, size_t room, size_t next_room) {
  const size_t most = bytes_within(line, room);
  const size_t space = line.rfind(' ', most);
  const bool has_space = space != std::string_view::npos && space > 0;
  if (has_space) {
    const std::string_view word = line.substr(space + 1, line.find(' ', space + 1) - space - 1);
    if (bytes_within(word, next_room) == word.size()) return space;
  }
  const size_t slash = line.rfind('/', most - 1);
  if (slash != std::string_view::npos && (!has_space || slash > space)) return slash + 1;
  return has_space ? space : most;
}

}  // namespace

Screen screen_of(FILE* stream) {
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0) return {};
  return {size.ws_col, size.ws_row};
}

std::string wrapped(std::string_view text, size_t columns, size_t hanging) {
  if (columns == 0) return std::string(text);
  columns = std::max(columns, kLeastColumns);
  std::string out;
  for (const std::string& whole : split(text, '\n')) {
    std::string_view line = whole;
    size_t indent = std::min(line.find_first_not_of(' '), line.size());
    line.remove_prefix(indent);
    indent = std::min(indent, columns / 2);
    const size_t next_indent = std::min(indent + hanging, columns / 2);
    while (bytes_within(line, columns - indent) < line.size()) {
      const size_t end = break_in(line, columns - indent, columns - next_indent);
      out.append(std::exchange(indent, next_indent), ' ').append(trim(line.substr(0, end))) += '\n';
      line = trim(line.substr(end));
    }
    out.append(indent, ' ').append(line) += '\n';
  }
  out.pop_back();
  return out;
}

std::string wrapped_command(const std::string& command, size_t columns) {
  if (columns == 0) return "  " + printable_command(command);
  // Less the indent before a piece, and the backslash after it.
  const size_t room = std::max(columns, kLeastColumns) - 6;
  const auto quoted = [](std::string_view piece) { return printable_command(shell_word(piece)); };
  std::string out;
  std::string line = " ";
  for (const std::string& word : split_words(command)) {
    if (line.size() > 1 && line.size() + quoted(word).size() > room + 3)
      out += std::exchange(line, "   ") + " \\\n";
    line += ' ';
    std::string_view rest = word;
    while (quoted(rest).size() > room) {
      size_t characters = room;
      while (characters > 1 && quoted(rest.substr(0, bytes_within(rest, characters))).size() > room)
        --characters;
      const size_t end = bytes_within(rest, characters);
      // Within a word, the next line cannot be indented.
      out += std::exchange(line, "") + quoted(rest.substr(0, end)) + "\\\n";
      rest.remove_prefix(end);
    }
    line += quoted(rest);
  }
  return out + line;
}

}  // namespace warpwatch
