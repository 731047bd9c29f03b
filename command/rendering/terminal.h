// Fitting text to a terminal.
#pragma once

#include <cstdio>
#include <string>

namespace warpwatch {

// Zero where it is no terminal.
struct Screen {
  size_t columns = 0, lines = 0;
};

Screen screen_of(FILE* stream);

// Long lines go on in the next, so much further in than they start. They break at a space, or else
// after a slash. Zero columns leave the text as it is.
std::string wrapped(std::string_view text, size_t columns, size_t hanging = 4);
// Of words from shell_word(): printable, and still the same to a shell.
std::string wrapped_command(const std::string& command, size_t columns);

}  // namespace warpwatch
