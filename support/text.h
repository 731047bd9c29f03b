#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpwatch {

// Decodes UTF-8, or what a byte-order mark names. A bad byte becomes U+FFFD.
std::string to_utf8(std::string bytes);

std::string_view trim(std::string_view text);
// That is not blank, and of that at most 500 bytes.
std::string last_line(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
// The words of a command line, quoted as for a POSIX shell. Nothing is expanded. Empty if a quote
// is left open.
std::vector<std::string> split_words(std::string_view line);
// Empty unless all of `text` is one finite number.
std::optional<double> parse_number(std::string_view text);

// Control characters spelt out, so that a name cannot move the cursor or start a line.
std::string printable(std::string_view text);
// Of words from shell_word(): printable, and still the same to a shell.
std::string printable_command(std::string_view command);
// Quoted where needed, and never a formula to a spreadsheet.
std::string csv_text(std::string_view text);
// One word of a POSIX shell command.
std::string shell_word(std::string_view text);
std::string shell_line(const std::vector<std::string>& words);

// Eight hexadecimal digits, for the name of something that may be made again.
std::string short_hash(std::string_view text);
// As "1 run" or "2 runs".
std::string counted(size_t count, std::string_view noun);
// As nvidia-smi -L prints it.
std::string format_gpu_uuid(std::span<const char, 16> bytes);
// 13000 as "13.0".
std::string format_cuda_version(int version);
// In full, with commas, and to at most so many significant digits: "4,300" or "0.000012".
std::string format_digits(double value, int digits = 15);
std::string format_bytes(size_t bytes);
std::string format_seconds(double seconds);
// With a metric prefix, as in "4.10 G".
std::string format_metric(double value);

// Whether standard output is a terminal that wants colour.
bool terminal_has_colour();

}  // namespace warpwatch
