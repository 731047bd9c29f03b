// Users write POSIX extended regular expressions, with GNU's escapes, and they match bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpwatch {

// The same expression for RE2, which gives \d, [\.], a+? and a{,2} other meanings. Empty if it has
// \< or \>, which RE2 cannot express. Throws InputError if it is not valid, too deep or too large.
std::optional<std::string> translate_regex(std::string_view expression);

// The expression that matches `text` literally.
std::string escape_pattern(std::string_view text);

// As Google Benchmark reads a filter: a leading '-' negates it, and "all" matches everything.
struct FilterText {
  explicit FilterText(const std::string& text)
      : negated(text.starts_with('-')),
        expression(text == "all" ? "" : text.substr(negated ? 1 : 0)) {}

  bool negated;
  std::string expression;
};

}  // namespace warpwatch
