#include "support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace warpwatch {
namespace {

using namespace std::string_view_literals;

// The name by which iconv knows an encoding, and the bytes to one of its units.
std::pair<const char*, size_t> encoding_by_mark(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv))
    return {"UTF-32", 4};
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return {"UTF-16", 2};
  return {"UTF-8", 1};
}

std::string with_three_digits(double value, std::string_view unit) {
  const double size = std::abs(value);
  const int decimals = static_cast<int>(size < 99.95) + static_cast<int>(size < 9.995);
  return fmt::format("{:.{}f} {}", value, decimals, unit);
}

std::string quote(std::string_view text, char mark, std::string_view escaped_mark) {
  std::string quoted(1, mark);
  for (const char& character : text) {
    quoted += character == mark ? escaped_mark : std::string_view(&character, 1);
  }
  return quoted + mark;
}

}  // namespace

std::string to_utf8(std::string bytes) {
  const auto [encoding, unit] = encoding_by_mark(bytes);
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw std::system_error(errno, std::generic_category(), encoding);
  }
  std::string text;
  text.reserve(bytes.size());
  char* input = bytes.data();
  for (size_t left = bytes.size(); left > 0;) {
    std::array<char, 65536> buffer;
    char* output = buffer.data();
    size_t room = buffer.size();
    const bool bad = iconv(converter, &input, &left, &output, &room) == SIZE_MAX && errno != E2BIG;
    text.append(buffer.data(), output).append(bad ? "\uFFFD" : "");
    const size_t skipped = bad ? std::min(unit, left) : 0;
    input += skipped;
    left -= skipped;
  }
  iconv_close(converter);
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

std::string last_line(std::string_view text) {
  text = trim(text);
  return std::string(text.substr(text.rfind('\n') + 1).substr(0, 500));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
    parts.emplace_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char character = line[i];
    if (open_quote == 0 && std::isspace(static_cast<unsigned char>(character)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes = character == '\\' && open_quote != '\'' && i + 1 < line.size() &&
                         (open_quote == 0 || line[i + 1] == '"' || line[i + 1] == '\\');
    if (escapes) {
      words.back() += line[++i];
    } else if (open_quote == 0 && (character == '"' || character == '\'')) {
      open_quote = character;
    } else if (character == open_quote) {
      open_quote = 0;
    } else {
      words.back() += character;
    }
  }
  if (open_quote != 0) words.clear();
  return words;
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte < 0x20 || byte == 0x7F) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // The C1 controls.
      shown += fmt::format("\\x{:02x}", next);
      ++i;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string printable_command(std::string_view command) {
  std::string shown;
  while (!command.empty()) {
    const std::string_view next = command.substr(0, command.starts_with('\xC2') ? 2 : 1);
    command.remove_prefix(next.size());
    if (printable(next) == next) {
      shown += next;
    } else if (next == "\n") {
      shown += R"('$'\n'')";  // $(...) would drop it.
    } else {
      const std::vector<unsigned char> bytes(next.begin(), next.end());
      shown += fmt::format(R"x('"$(printf '\{:03o}')"')x", fmt::join(bytes, "\\"));
    }
  }
  return shown;
}

std::string csv_text(std::string_view text) {
  const bool formula = !text.empty() && "=+-@\t\r"sv.find(text[0]) != std::string_view::npos;
  const std::string cell = (formula ? "'" : "") + std::string(text);
  return cell.find_first_of(",;\"\r\n\t") == std::string::npos ? cell : quote(cell, '"', "\"\"");
}

std::string shell_word(std::string_view text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
           "_-+=/.,:@%"sv.find(character) != std::string_view::npos;
  });
  return plain ? std::string(text) : quote(text, '\'', R"('\'')");
}

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

std::string short_hash(std::string_view text) {
  return fmt::format("{:08x}", static_cast<uint32_t>(std::hash<std::string_view>()(text)));
}

std::string counted(size_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::string format_gpu_uuid(std::span<const char, 16> bytes) {
  std::string text = "GPU";
  for (size_t i = 0; i < bytes.size(); ++i) {
    const bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<unsigned char>(bytes[i]));
  }
  return text;
}

std::string format_cuda_version(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string format_bytes(size_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto value = static_cast<double>(bytes);
  for (const auto* unit : {"KiB", "MiB", "GiB", "TiB", "PiB"}) {
    value /= 1024;
    if (value < 1024) return with_three_digits(value, unit);
  }
  return with_three_digits(value / 1024, "EiB");
}

std::string format_digits(double value, int digits) {
  const double rounded = std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
  std::array<char, 400> buffer{};
  std::string text(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), rounded, std::chars_format::fixed).ptr);
  const ptrdiff_t first = value < 0 ? 1 : 0;
  for (auto at = static_cast<ptrdiff_t>(std::min(text.find('.'), text.size())) - 3; at > first;
       at -= 3)
    text.insert(at, ",");
  return text;
}

std::string format_seconds(double seconds) {
  double value = seconds * 1e9;
  for (const auto* unit : {"ns", "us", "ms"}) {
    if (std::abs(value) < 999.5) return with_three_digits(value, unit);
    value /= 1000;
  }
  return with_three_digits(value, "s");
}

std::string format_metric(double value) {
  if (value != 0 && std::abs(value) < 0.1) return fmt::format("{:.3g} ", value);
  for (const auto* prefix : {"", "k", "M", "G", "T"}) {
    if (std::abs(value) < 999.5) return with_three_digits(value, prefix);
    value /= 1000;
  }
  return with_three_digits(value, "P");
}

bool terminal_has_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == 0) &&
         (terminal == nullptr || terminal != "dumb"sv);
}

}  // namespace warpwatch
